#include "tests/sim/engine/crystal.h"

#include "roundsync.h"
#include "shared/hash.h"

int64_t crystal_exact(const crystal *self, int64_t true_ns)
{
    int64_t elapsed_ns = true_ns - self->true_ns;
    return self->local_ns + elapsed_ns + (int64_t)((double)elapsed_ns * self->fast_ppm * 1e-6);
}

/* The exact time at which it begins to show so many steps. */
static int64_t tick_begins(const ticking *ticks, int64_t count)
{
    uint64_t early_ns = ticks->blurred ? hash_number(HASH_START, (uint64_t)count) >> 8 : 0;
    return count * ticks->step_ns - (int64_t)(early_ns % (uint64_t)ticks->step_ns);
}

int64_t crystal_read(const crystal *self, int64_t true_ns)
{
    int64_t exact_ns = crystal_exact(self, true_ns);
    if (self->ticks.step_ns == 0) {
        return exact_ns;
    }
    int64_t count = exact_ns / self->ticks.step_ns;
    return (count + (exact_ns >= tick_begins(&self->ticks, count + 1))) * self->ticks.step_ns;
}

int64_t crystal_reaches(const crystal *self, int64_t local_ns)
{
    if (local_ns == RS_NEVER) {
        return RS_NEVER;
    }
    int64_t step_ns = self->ticks.step_ns;
    int64_t exact_ns =
        step_ns ? tick_begins(&self->ticks, (local_ns + step_ns - 1) / step_ns) : local_ns;
    int64_t ahead_ns = exact_ns - self->local_ns;
    double gained_ns = (double)ahead_ns * self->fast_ppm / (1e6 + self->fast_ppm);
    int64_t true_ns = self->true_ns + ahead_ns - (int64_t)gained_ns - 2;
    while (crystal_exact(self, true_ns) < exact_ns) {
        true_ns++;
    }
    return true_ns;
}

void crystal_retune(crystal *self, int64_t true_ns, double by_ppm)
{
    *self = (crystal){true_ns, crystal_exact(self, true_ns), self->fast_ppm + by_ppm, self->ticks};
}
