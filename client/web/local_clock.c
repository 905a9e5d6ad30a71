#include "client/web/local_clock.h"

#include "client/web/host.h"

/* More than the wall clock's own steps, which reach 16 ms, and what a time daemon slews between
 * two looks. */
#define LEAST_SLEEP_NS (50 * RS_MILLISECOND)

local_clock local_clock_make(int64_t step_ns)
{
    int64_t steady_ns = from_ms(steady_ms());
    return (local_clock){.step_ns = step_ns, .skew_ns = from_ms(wall_ms()) - steady_ns};
}

int64_t local_clock_now(local_clock *self)
{
    /* In this order, being held up between two reads cannot pass for a sleep. */
    int64_t before_ns = from_ms(wall_ms());
    int64_t steady_ns = from_ms(steady_ms());
    int64_t after_ns = from_ms(wall_ms());

    int64_t jump_ns = before_ns - steady_ns - self->skew_ns;
    if (jump_ns > LEAST_SLEEP_NS + 2 * self->step_ns) {
        self->slept_ns += jump_ns;
        self->doubted_ns += jump_ns;
    }
    self->skew_ns = after_ns - steady_ns;
    return steady_ns + self->slept_ns;
}

int64_t local_clock_at(local_clock *self, double stamp_ms)
{
    local_clock_now(self);
    return from_ms(stamp_ms) + self->slept_ns;
}

double local_clock_stamp(const local_clock *self, int64_t local_ns)
{
    return to_ms(local_ns - self->slept_ns);
}
