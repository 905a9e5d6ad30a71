#include "server/core/delay.h"

#include "shared/nanos.h"

#define REPLIES_BETWEEN_ECHOES 7

/* Two round trips cover the way here and one resend. This covers jitter and the input's own way
 * through the player's machine. */
#define SLACK_NS (50 * RS_MILLISECOND)

bool delay_ask(delay_meter *self, uint32_t id, int64_t now_ns)
{
    if (self->replies_to_skip > 0) {
        self->replies_to_skip--;
        return false;
    }
    if (self->asking) {
        return false;
    }
    self->asking = true;
    self->asked_id = id;
    self->asked_ns = now_ns;
    self->replies_to_skip = self->measured + 1 < DELAY_KEPT ? 0 : REPLIES_BETWEEN_ECHOES;
    return true;
}

void delay_echoed(delay_meter *self, uint32_t id, int64_t arrived_ns)
{
    if (self->asking && id == self->asked_id) {
        self->asking = false;
        self->trips_ns[self->measured++ % DELAY_KEPT] = max_i64(arrived_ns - self->asked_ns, 0);
    }
}

int64_t delay_round_trip(const delay_meter *self)
{
    const int64_t *trips = self->trips_ns;
    if (self->measured == 0) {
        return -1;
    }
    if (self->measured < DELAY_KEPT) {
        return min_i64(trips[0], trips[self->measured - 1]);
    }
    return clamp_i64(trips[2], min_i64(trips[0], trips[1]), max_i64(trips[0], trips[1]));
}

int64_t delay_credit(const delay_meter *self, int64_t stamp_ns, int64_t arrived_ns)
{
    int64_t reach_ns = min_i64(2 * max_i64(delay_round_trip(self), 0) + SLACK_NS, MAX_REACH_NS);
    return clamp_i64(stamp_ns, arrived_ns - reach_ns, arrived_ns);
}
