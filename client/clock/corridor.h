/* Fits a straight corridor between the upper and the lower limits, and takes its centre line.
 *
 * Where delay has a steady floor, a few packets in each direction come very near to it, and only
 * they touch the walls. The error then falls as 1/n, where an average's falls as 1/sqrt(n), and
 * no amount of queueing in the other packets matters. */
#ifndef CLIENT_CLOCK_CORRIDOR_H
#define CLIENT_CLOCK_CORRIDOR_H

#include "client/clock/bracket.h"

/* A line with its own estimate of its error. */
typedef struct {
    offset_line line;
    double offset_variance; /* both variances are positive */
    double rate_variance;
    double width; /* of the widest corridor */
} corridor_estimate;

/* Needs at least five brackets. */
corridor_estimate corridor_fit(const bracket_window *window);

#endif
