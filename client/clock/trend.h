/* The terms shared by the line fits: brackets go in, and a trend comes out.
 *
 * Times and offsets here are nanoseconds from a nearby origin, so a double holds them exactly.
 * Time zero is now, and the past is negative. */
#ifndef CLIENT_CLOCK_TREND_H
#define CLIENT_CLOCK_TREND_H

#include <stddef.h>

#define MAX_BRACKETS 640

/* How far a quartz clock's rate is from the expected one, on average. */
#define TYPICAL_RATE_ERROR 50e-6

/* At `time` the offset was from `low` to `high`. The width is the exchange's round trip. */
typedef struct {
    double time;
    double low;
    double high;
} bracket;

typedef struct {
    const bracket *brackets; /* oldest first */
    size_t count;            /* from 1 to MAX_BRACKETS */
    double expected_rate;    /* what to believe until the brackets show otherwise */
    double quickest;         /* the narrowest width known, in this window or before it; positive */
} bracket_window;

/* A line through the offset's history, with its own estimate of its error. */
typedef struct {
    double offset; /* at time zero */
    double rate;
    double offset_variance; /* both variances are positive */
    double rate_variance;
    double queue_bias; /* how far a standing queue in one direction may have moved `offset` */
} trend;

/* Adds to the offset's variance, and raises the rate's in proportion. */
trend trend_doubt(trend line, double variance);

/* Allows for the real clock's straying from any straight line over `span`. */
trend trend_allow_wander(trend line, double span);

/* Combines two estimates of one line. The one with less error counts for more, but where they
 * contradict each other it is `bold`, the one that assumes more, that is taken to be wrong. */
trend trend_merge(trend cautious, trend bold);

#endif
