/* The machine's clocks. rs_now() is the steady one. */
#ifndef SHARED_OS_CLOCK_H
#define SHARED_OS_CLOCK_H

#include "roundsync.h"

#include <time.h>

static inline int64_t clock_from_timespec(struct timespec time)
{
    return time.tv_sec * RS_SECOND + time.tv_nsec;
}

static inline int64_t clock_read(clockid_t which)
{
    struct timespec time;
    clock_gettime(which, &time);
    return clock_from_timespec(time);
}

/* How long to wait for a deadline. A wait does not count time spent suspended, so it is capped at
 * a second: that is how late a deadline can be after the machine wakes. */
static inline struct timespec clock_wait_until(int64_t deadline_ns)
{
    int64_t now_ns = rs_now();
    if (deadline_ns >= now_ns + RS_SECOND) {
        return (struct timespec){.tv_sec = 1};
    }
    return (struct timespec){.tv_nsec = deadline_ns > now_ns ? (long)(deadline_ns - now_ns) : 0};
}

#endif
