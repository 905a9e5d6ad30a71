/* What a screen knows besides its reading: who it is, and what events have told it. Pure. */
#ifndef CLIENT_VIEW_BOARD_H
#define CLIENT_VIEW_BOARD_H

#include "roundsync.h"

typedef struct {
    uint32_t count;
    rs_player players[RS_MAX_LISTED];
} player_list;

/* Start from zeros, with the first three fields filled in. */
typedef struct {
    const char *server;
    const char *name;
    bool watching; /* nobody plays at this screen */

    uint64_t run;
    char message[RS_TEXT_SIZE];

    uint32_t screens;
    uint32_t player_total;
    uint32_t ready_total;
    player_list roster;

    uint64_t ranked_run;
    uint32_t ranked_round;
    player_list ranking;

    char notice[RS_TEXT_SIZE];
    int64_t notice_until_ns;
} board;

void board_hear(board *self, const rs_event *event);

/* Takes down what the reading has made stale. */
void board_follow(board *self, const rs_reading *reading);

/* Puts up a line for a few seconds. */
void board_notify(board *self, int64_t now_ns, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The local time at which the view next changes by itself, or RS_NEVER. */
int64_t board_deadline(const board *self, const rs_reading *reading);

/* The event's own words, or else the phrase for its result. */
const char *board_reason(const rs_event *event);

#endif
