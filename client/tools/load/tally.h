/* What all the workers have seen, in memory that they share. */
#ifndef CLIENT_TOOLS_LOAD_TALLY_H
#define CLIENT_TOOLS_LOAD_TALLY_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>

#define RTT_BUCKETS 1000000 /* of a microsecond; the last takes all that is slower */

typedef struct {
    atomic_bool holding; /* the joining is over, and round trips count */
    atomic_bool stop;

    atomic_llong joined;       /* clients that have synced at least once */
    atomic_llong refused;      /* for good */
    atomic_llong dropped;      /* clients that had to dial again after their sync */
    atomic_llong synced;       /* at the end */
    atomic_llong resynced;     /* clients that have synced with a second server */
    atomic_llong last_sync_ns; /* or the latest end of a holdover */
    atomic_llong forewarned;   /* plans that came before their command took effect */
    atomic_llong last_plan_ns;
    atomic_llong client_ms; /* how long all the clients have lived, together */
    atomic_llong rosters;
    atomic_llong rankings;
    atomic_uint round_trips[RTT_BUCKETS];
} tally;

/* Zeroed, and shared with the processes forked later. Null on failure. */
tally *tally_create(void);

void tally_round_trip(tally *self, int64_t rtt_ns);
void tally_latest(atomic_llong *latest_ns, int64_t time_ns);
int64_t tally_percentile_us(const tally *self, int percent);

#endif
