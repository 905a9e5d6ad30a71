/* Puts where a match stands into the public structs, in the same words on both sides. */
#ifndef SHARED_READING_H
#define SHARED_READING_H

#include "shared/timeline.h"

/* Fills in what concerns the match. Returns the server time at which the display or the state
 * next changes, or RS_NEVER. */
int64_t reading_describe(rs_reading *out, const schedule *match, const plan *course,
                         const anchor *now);

/* The phase that was last announced. Zeroed, it is none. */
typedef struct {
    bool known;
    uint64_t run;
    int64_t step;
} phase_watch;

/* If `now` is in another phase than the last call saw, makes `event` say so and returns true. */
bool phase_watch_update(phase_watch *self, const schedule *match, const anchor *now,
                        rs_event *event);

#endif
