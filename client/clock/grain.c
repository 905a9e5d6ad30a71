#include "client/clock/grain.h"

#include "roundsync.h"
#include "shared/nanos.h"

#include <stdlib.h>

#define FINEST_NS (10 * RS_MICROSECOND)

/* A frame at 50 Hz. The first few readings can have far more in common by chance. */
#define COARSEST_NS (20 * RS_MILLISECOND)

void grain_add(grain *self, int64_t reading_ns)
{
    int64_t rest_ns = self->started ? llabs(reading_ns - self->last_ns) : 0;
    while (rest_ns != 0) {
        int64_t next_ns = self->divisor_ns % rest_ns;
        self->divisor_ns = rest_ns;
        rest_ns = next_ns;
    }
    self->started = true;
    self->last_ns = reading_ns;
}

int64_t grain_step(const grain *self)
{
    return self->divisor_ns < FINEST_NS ? 0 : min_i64(self->divisor_ns, COARSEST_NS);
}
