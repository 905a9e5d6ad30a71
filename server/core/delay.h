/* A peer's round trip as the server measures it, and how far back that lets a stamp reach.
 *
 * Now and then a time reply asks for an echo. A client cannot claim a longer delay than it has:
 * it can only make its delay longer, which the operator sees. */
#ifndef SERVER_CORE_DELAY_H
#define SERVER_CORE_DELAY_H

#include "roundsync.h"

#define MAX_REACH_NS (500 * RS_MILLISECOND)
#define DELAY_KEPT   3

typedef struct {
    int64_t trips_ns[DELAY_KEPT];
    int64_t asked_ns;
    uint32_t asked_id;
    uint32_t measured;
    uint32_t replies_to_skip;
    bool asking;
} delay_meter;

/* Call it for each time reply. True if this one should ask for an echo. */
bool delay_ask(delay_meter *self, uint32_t id, int64_t now_ns);
void delay_echoed(delay_meter *self, uint32_t id, int64_t arrived_ns);

/* The median of the last three, so that one resend counts for nothing. -1 before the first. */
int64_t delay_round_trip(const delay_meter *self);

/* The time closest to `stamp_ns` at which something that arrived then can have been sent. */
int64_t delay_credit(const delay_meter *self, int64_t stamp_ns, int64_t arrived_ns);

#endif
