/* What a screen knows besides its reading: who it is, and what events have told it. Pure. */
#ifndef CLIENT_VIEW_BOARD_H
#define CLIENT_VIEW_BOARD_H

#include "client/view/notice.h"
#include "client/view/reading.h"

typedef struct {
    uint32_t count;
    rs_player players[RS_MAX_LISTED];
} listed_players;

/* The latest that the server has sent. It may belong to a race that is not on screen. */
typedef struct {
    uint64_t run;
    uint32_t round, opening;
    listed_players list;
    bool late[RS_MAX_LISTED];
    uint32_t own;    /* from 1; 0 if this screen has no press in it */
    bool superseded; /* a later round's buzzer has opened */
} race_ranking;

/* Start from zeros, with the first group filled in. */
typedef struct {
    const char *server;
    const char *name;
    bool watching;    /* nobody plays at this screen */
    bool is_operator; /* it has the operator's keys, and no buzzer */
    bool touch;       /* it has buttons, so no key is named */
    bool clean;       /* it shows the digits and the label alone */
    bool woken;       /* it has slept, and not synced since */

    char message[RS_TEXT_SIZE];
    char last_message[RS_TEXT_SIZE]; /* the one that it replaced */

    uint32_t screens;
    uint32_t player_total;
    uint32_t ready_total;
    listed_players roster;
    race_ranking ranking;

    bool has_synced;
    bool closed;                /* the room was taken away under this screen */
    char refusal[RS_TEXT_SIZE]; /* why the server sent it away for good */

    int64_t ends_wall_ns; /* when the phase ends, on the wall clock; 0 if that is not known */
    notice_line notice;
} board;

void board_hear(board *self, const rs_event *event);

/* Call it with each reading, before the view is made. `wall_ns` is the wall clock at the reading's
 * `local_ns`, as time since 1970 with the zone's offset added; or 0, to show no time of day. */
void board_follow(board *self, const rs_reading *reading, int64_t wall_ns);

/* The ranking that belongs on screen, or null. */
const race_ranking *board_ranking(const board *self, const rs_reading *reading);

/* Puts up a line for a few seconds. The format is phrase_add's. */
void board_notify(board *self, int64_t now_ns, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* The local time at which the view next changes by itself, or RS_NEVER. */
int64_t board_deadline(const board *self, const rs_reading *reading);

#endif
