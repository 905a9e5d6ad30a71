/* Puts where a match stands into the public structs, in the same words on both sides. */
#ifndef SHARED_READING_H
#define SHARED_READING_H

#include "shared/message.h"

/* Fills in what concerns the match. Returns the server time at which the display or the state
 * next changes, or RS_NEVER. */
int64_t reading_describe(rs_reading *out, const position *now);

/* An event of this type that holds the list. */
rs_event event_of_list(rs_event_type type, const player_list *list);

/* The phase that was last announced. Zeroed, it is none. */
typedef struct {
    bool known;
    bool finished; /* the end has the step of the phase that another round would bring */
    anchor point;
} phase_watch;

/* If `now` is in another phase than the last call saw, makes `event` say so and returns true. */
bool phase_watch_update(phase_watch *self, const position *now, rs_event *event);

#endif
