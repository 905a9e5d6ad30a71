/* Turns a reading into what every output shows, so that they cannot disagree. Pure.
 *
 * All its text is escaped, and an empty text is not shown. */
#ifndef CLIENT_VIEW_VIEW_H
#define CLIENT_VIEW_VIEW_H

#include "client/view/board.h"
#include "shared/cli/text.h"

#define VIEW_NAME_SIZE  TEXT_ESCAPED_SIZE(RS_NAME_SIZE)
#define VIEW_LABEL_SIZE TEXT_ESCAPED_SIZE(RS_LABEL_SIZE)
#define VIEW_TEXT_SIZE  TEXT_ESCAPED_SIZE(RS_TEXT_SIZE)
#define VIEW_FULL       10000 /* `progress` at the top of a phase */

typedef enum {
    TONE_IDLE, /* no clock is running: syncing, waiting or finished */
    TONE_RUNNING,
    TONE_WARNING, /* past the phase's first warning */
    TONE_URGENT,  /* the last seconds */
    TONE_PAUSED,
    TONE_OVER, /* held at zero, or in overtime */
    TONE_KINDS
} view_tone;

typedef struct {
    char place[8]; /* ranking: "1", or "=1" for a tie */
    char name[VIEW_NAME_SIZE];
    char detail[32]; /* "+12.3 ms", "ready" */
    bool lit;        /* has won, or is ready */
    bool own;
} view_row;

typedef struct {
    view_tone tone;
    rs_status status;
    int progress; /* from VIEW_FULL down to 0; while syncing, upwards */

    char title[VIEW_LABEL_SIZE];
    char heading[VIEW_LABEL_SIZE]; /* the phase's label, or what is being waited for */
    char round[48];                /* "Round 2 of 5", unless the heading says it */
    char digits[24];               /* empty until synced */
    int widest;                    /* the most characters that `digits` has in this phase */
    char state[64];                /* "Paused", "Overtime" */
    char hint[VIEW_NAME_SIZE];     /* what a player can do, or how far the sync is */
    bool hint_lit;                 /* a key is wanted now */

    char message[VIEW_TEXT_SIZE];
    char notice[VIEW_TEXT_SIZE];

    char list_heading[64];
    int row_count;
    view_row rows[RS_MAX_LISTED];

    char name[VIEW_NAME_SIZE];
    char connection[48]; /* "Synced" */
    char figures[128];   /* round trip, bound and screens; must come last */
} view;

void view_make(view *self, const rs_reading *reading, const board *known);

/* Is it worth a frame? The bound differs in every reading, so the figures alone are news only when
 * the last frame is well over a second old. */
bool view_is_news(const view *next, const view *shown, int64_t shown_for_ns);

typedef struct {
    char text[24];
} span_text;

/* A short time to about three figures, rounded away from zero: "38 µs", "4.21 ms", "1.50 s". */
span_text view_span(int64_t span_ns);

#endif
