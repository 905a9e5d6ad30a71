/* The terms shared by the line fits: brackets go in, and a line comes out. */
#ifndef CLIENT_CLOCK_BRACKET_H
#define CLIENT_CLOCK_BRACKET_H

#include <stddef.h>
#include <stdint.h>

#define SYNC_SAMPLES 10 /* the exchanges of a sync, and of the shortest corridor */
#define MAX_BRACKETS 640

/* How far a quartz clock's rate is from the expected one, on average. */
#define TYPICAL_RATE_ERROR 50e-6

/* What one exchange proved: at that moment the offset was between these limits. It is dated by the
 * server's clock: a slow packet in either direction would blur a local date, and misplace the
 * other direction's limit. */
typedef struct {
    int64_t server_ns;
    int64_t low_ns;
    int64_t high_ns;
} offset_sample;

/* A sample in nanoseconds from a nearby origin, so that doubles hold it exactly. Time zero is now,
 * and the past is negative. The width is the exchange's round trip. */
typedef struct {
    double time;
    double low;
    double high;
} bracket;

typedef struct {
    const offset_sample *samples; /* oldest first */
    size_t count;                 /* from 1 to MAX_BRACKETS */
    int64_t now_ns;               /* the origin of times, on the server's clock */
    int64_t origin_ns;            /* the origin of offsets */
    double expected_rate;         /* what to believe until the brackets show otherwise */
    double quickest;              /* the quickest round trip, in this window or before it */
} bracket_window;

typedef struct {
    double offset; /* at time zero */
    double rate;
} offset_line;

static inline bracket bracket_at(const bracket_window *window, size_t index)
{
    const offset_sample *sample = &window->samples[index];
    return (bracket){
        .time = (double)(sample->server_ns - window->now_ns),
        .low = (double)(sample->low_ns - window->origin_ns),
        .high = (double)(sample->high_ns - window->origin_ns),
    };
}

/* A clock that ticks coarsely gives brackets of no width, which say nothing of the link. */
static inline double quickest_trip(const offset_sample *samples, size_t count)
{
    int64_t quickest_ns = INT64_MAX;
    for (size_t i = 0; i < count; i++) {
        int64_t trip_ns = samples[i].high_ns - samples[i].low_ns;
        quickest_ns = trip_ns > 0 && trip_ns < quickest_ns ? trip_ns : quickest_ns;
    }
    return quickest_ns < INT64_MAX ? (double)quickest_ns : 1;
}

/* fmin and fmax are library calls, which are felt in the inner loops. */
static inline double lesser(double a, double b)
{
    return a < b ? a : b;
}

static inline double greater(double a, double b)
{
    return a > b ? a : b;
}

static inline double clamp(double value, double low, double high)
{
    return lesser(greater(value, low), high);
}

static inline double square(double value)
{
    return value * value;
}

static inline double mix(double first, double second, double share)
{
    return first * (1 - share) + second * share;
}

#endif
