/* The steps of ../tutorial.md. Each works out the offset, server time minus local time, from some
 * exchanges. `make tutorial-errors` measures them. */
#ifndef DOCS_TUTORIAL_STEPS_H
#define DOCS_TUTORIAL_STEPS_H

#include <stdint.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

typedef struct {
    int64_t asked, server, back; /* nanoseconds: on our clock, on the server's, and on ours */
} exchange;

static inline int64_t midpoint(exchange e)
{
    return e.server - (e.asked + (e.back - e.asked) / 2);
}

static inline int64_t mean(const exchange *e, int count)
{
    int64_t offset = 0;
    for (int i = 0; i < count; i++) {
        offset += midpoint(e[i]) / count;
    }
    return offset;
}

static inline int64_t tightest(const exchange *e, int count)
{
    int64_t low = INT64_MIN, high = INT64_MAX;
    for (int i = 0; i < count; i++) {
        low = MAX(low, e[i].server - e[i].back);
        high = MIN(high, e[i].server - e[i].asked);
    }
    return low + (high - low) / 2;
}

/* Needs 120 exchanges or more. */
static inline int64_t with_drift(const exchange *e, int count, int64_t now)
{
    const exchange *newest = e + count - 30;
    double rate =
        (double)(tightest(newest, 30) - tightest(e, 30)) / (double)(newest[15].back - e[15].back);
    exchange as_of_now[120];
    for (int i = 0; i < 120; i++) {
        as_of_now[i] = e[count - 1 - i];
        as_of_now[i].server += (int64_t)(rate * (double)(now - as_of_now[i].back));
    }
    return tightest(as_of_now, 120);
}

static inline int64_t bound(const exchange *e, int count, int64_t now, int64_t offset)
{
    int64_t above = INT64_MAX, below = INT64_MAX;
    for (int i = 0; i < count; i++) {
        int64_t drift = (now - e[i].asked) / 2000 + 1; /* 500 ppm */
        above = MIN(above, e[i].server - e[i].asked + drift - offset);
        below = MIN(below, offset - (e[i].server - e[i].back - drift));
    }
    return MAX(above, below);
}

#endif
