#include "tests/sim/engine/crystal.h"

#include "roundsync.h"

int64_t crystal_read(const crystal *self, int64_t true_ns)
{
    int64_t elapsed_ns = true_ns - self->true_ns;
    return self->local_ns + elapsed_ns + (int64_t)((double)elapsed_ns * self->fast_ppm * 1e-6);
}

int64_t crystal_reaches(const crystal *self, int64_t local_ns)
{
    if (local_ns == RS_NEVER) {
        return RS_NEVER;
    }
    double ahead_ns = (double)(local_ns - self->local_ns);
    int64_t true_ns = self->true_ns + (int64_t)(ahead_ns / (1 + self->fast_ppm * 1e-6)) - 1;
    while (crystal_read(self, true_ns) < local_ns) {
        true_ns++;
    }
    return true_ns;
}

void crystal_retune(crystal *self, int64_t true_ns, double by_ppm)
{
    *self = (crystal){true_ns, crystal_read(self, true_ns), self->fast_ppm + by_ppm};
}
