/* Times as JSON gives them, on a pipe and on a page: whole microseconds. */
#ifndef SHARED_TEXT_MICROS_H
#define SHARED_TEXT_MICROS_H

#include "roundsync.h"

/* Rounded up: for time left, which must not read zero early. */
static inline long long json_us_up(int64_t time_ns)
{
    return time_ns / RS_MICROSECOND + (time_ns % RS_MICROSECOND > 0);
}

/* Rounded to the nearest. */
static inline long long json_us(int64_t time_ns)
{
    return json_us_up(time_ns - RS_MICROSECOND / 2);
}

/* A clock's bound, widened by the half microsecond that rounding can cost each of two times. */
static inline long long json_bound_us(int64_t bound_ns)
{
    return json_us_up(bound_ns + RS_MICROSECOND);
}

#endif
