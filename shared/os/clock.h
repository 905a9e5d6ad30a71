/* The machine's clocks. rs_now() is the steady one. */
#ifndef SHARED_OS_CLOCK_H
#define SHARED_OS_CLOCK_H

#include "roundsync.h"
#include "shared/nanos.h"

#include <time.h>

static inline int64_t clock_from_timespec(struct timespec time)
{
    return time.tv_sec * RS_SECOND + time.tv_nsec;
}

static inline struct timespec clock_to_timespec(int64_t time_ns)
{
    return (struct timespec){.tv_sec = time_ns / RS_SECOND, .tv_nsec = time_ns % RS_SECOND};
}

static inline int64_t clock_read(clockid_t which)
{
    struct timespec time;
    clock_gettime(which, &time);
    return clock_from_timespec(time);
}

/* How long to wait for a deadline: a second at most, for the reason in wait.h. */
static inline int64_t clock_wait_ns(int64_t deadline_ns)
{
    int64_t now_ns = rs_now();
    return clamp_i64(deadline_ns, now_ns, now_ns + RS_SECOND) - now_ns;
}

#endif
