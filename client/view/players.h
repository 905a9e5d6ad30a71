/* The players' part of the view: what one can do now, and the list of them all. Pure. */
#ifndef CLIENT_VIEW_PLAYERS_H
#define CLIENT_VIEW_PLAYERS_H

#include "client/view/board.h"
#include "shared/text/escape.h"

#define VIEW_NAME_SIZE TEXT_ESCAPED_SIZE(RS_NAME_SIZE)

/* What a player's one button is for, on a screen that has no keys. */
typedef enum {
    ACTION_NONE,
    ACTION_READY,
    ACTION_UNREADY,
    ACTION_WAIT, /* it is the buzzer, but a press would not count now */
    ACTION_BUZZ
} view_action;

typedef struct {
    char text[64];
    bool lit;
} player_hint;

typedef struct {
    char place[8]; /* ranking: "1", or "=1" for a tie */
    char name[VIEW_NAME_SIZE];
    char detail[40]; /* "+12.3 ms", "late  +80.0 ms", "ready" */
    bool lit;        /* has won, is ready, or has joined */
    bool own;
} view_row;

view_action players_action(const rs_reading *reading, const board *known);
player_hint players_hint(const rs_reading *reading, const board *known);

/* Fills in the ranking or the roster, if either belongs on screen, and returns how many rows it
 * has. The heading and the rows start as zeros. */
int players_list(char *heading, size_t size, view_row rows[RS_MAX_LISTED],
                 const rs_reading *reading, const board *known);

#endif
