#include "client/tools/load/tally.h"

#include "roundsync.h"
#include "shared/nanos.h"

#include <sys/mman.h>

tally *tally_create(void)
{
    void *memory =
        mmap(NULL, sizeof(tally), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    return memory == MAP_FAILED ? NULL : memory;
}

void tally_round_trip(tally *self, int64_t rtt_ns)
{
    if (self->holding) {
        self->round_trips[clamp_i64(rtt_ns / RS_MICROSECOND + 1, 0, RTT_BUCKETS - 1)]++;
    }
}

void tally_latest(atomic_llong *latest_ns, int64_t time_ns)
{
    long long seen_ns = *latest_ns;
    while (seen_ns < time_ns && !atomic_compare_exchange_weak(latest_ns, &seen_ns, time_ns)) {
    }
}

int64_t tally_percentile_us(const tally *self, int percent)
{
    int64_t total = 0;
    for (size_t i = 0; i < RTT_BUCKETS; i++) {
        total += self->round_trips[i];
    }
    if (total == 0) {
        return RTT_BUCKETS; /* no reply at all is as slow as can be */
    }
    int64_t bucket = 0;
    for (int64_t below = self->round_trips[0]; below * 100 < total * percent;) {
        below += self->round_trips[++bucket];
    }
    return bucket;
}
