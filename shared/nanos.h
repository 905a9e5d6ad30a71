/* The ranges that keep all arithmetic on times from overflowing, and small helpers. */
#ifndef SHARED_NANOS_H
#define SHARED_NANOS_H

#include <stdbool.h>
#include <stdint.h>

#define MAX_LOCAL_NS  (INT64_C(1) << 62) /* local times are from zero to this: 146 years */
#define MAX_SERVER_NS (INT64_C(1) << 60) /* server times are within this of zero: 36 years */

static inline int64_t min_i64(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static inline int64_t max_i64(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static inline int64_t clamp_i64(int64_t value, int64_t least, int64_t most)
{
    return min_i64(max_i64(value, least), most);
}

static inline bool is_local_time(int64_t time_ns)
{
    return time_ns >= 0 && time_ns <= MAX_LOCAL_NS;
}

static inline bool is_server_time(int64_t time_ns)
{
    return time_ns >= -MAX_SERVER_NS && time_ns <= MAX_SERVER_NS;
}

#endif
