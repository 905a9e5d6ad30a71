/* All that commands change in a match. Left alone, the rest of the match follows from it. */
#ifndef SERVER_CORE_OUTLOOK_H
#define SERVER_CORE_OUTLOOK_H

#include "shared/timeline.h"
#include "shared/wire.h"

typedef struct {
    anchor point;
    uint32_t rounds;     /* as the operator wants them */
    uint32_t last_round; /* the one that is last in spite of that; 0 if none is */
} outlook;

/* `base` with the outlook's number of rounds. It shares the phases. */
schedule outlook_schedule(const outlook *self, const schedule *base);

outlook outlook_at(outlook self, const schedule *base, int64_t server_ns);
bool outlook_has_moved(const outlook *before, const outlook *after);

/* Makes `round` the last that is played, and returns the step at which the match then ends. */
int64_t outlook_end_after(outlook *self, const schedule *base, uint32_t round);

/* For a match that has finished after `round`. If it may, it goes on to any more that are wanted.
 */
void outlook_carry_on(outlook *self, const schedule *base, uint32_t round, bool may_go_on);

/* Paused at that time, or where it is if that is later. */
outlook outlook_frozen(outlook self, const schedule *base, int64_t server_ns);

outlook outlook_within_limits(outlook self);
void outlook_layout(wire *w, outlook *saved);

/* A match that nobody has touched. `start_ns` is for RS_START_AT. */
anchor anchor_beginning(const schedule *phases, rs_start start, int64_t start_ns, uint64_t run,
                        int64_t at_ns);

/* Goes to the start of that step, at the anchor's own time. */
void anchor_enter(anchor *point, const schedule *phases, int64_t step);

#endif
