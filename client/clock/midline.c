/* Iteratively reweighted least squares, with Cauchy's weights over the round trip. */
#include "client/clock/midline.h"

#include <math.h>

#define PASSES 3

/* A midpoint this many scatters from the last pass's line counts for half. */
#define OUTLIER 3.5

/* The prior on the rate is normal, with this deviation. Each pass widens it by half the rate that
 * the last one found, which gives it the long tails that a bad clock needs. */
#define RATE_PRIOR (0.6 * TYPICAL_RATE_ERROR)

/* Weighted sums, where x is a midpoint's time and y its height above the last pass's line. */
typedef struct {
    double weight, weight_squared;
    double x, y, xx, xy, yy;
} sums;

static sums gather(const bracket_window *window, midline last)
{
    sums sum = {0};
    double per_outlier = 1 / (OUTLIER * last.scatter);
    for (size_t i = 0; i < window->count; i++) {
        bracket limits = bracket_at(window, i);
        double x = limits.time;
        double y = (limits.low + limits.high) / 2 - (last.line.offset + last.line.rate * x);
        double round_trip = greater(limits.high - limits.low, window->quickest);
        double weight = 1 / (round_trip * (1 + square(y * per_outlier)));
        sum.weight += weight;
        sum.weight_squared += weight * weight;
        sum.x += weight * x;
        sum.y += weight * y;
        sum.xx += weight * x * x;
        sum.xy += weight * x * y;
        sum.yy += weight * y * y;
    }
    return sum;
}

static midline refit(const bracket_window *window, midline last)
{
    sums sum = gather(window, last);
    double x = sum.x / sum.weight;
    double y = sum.y / sum.weight;
    double xx = greater(sum.xx / sum.weight - x * x, 1); /* stamps are whole numbers */
    double xy = sum.xy / sum.weight - x * y;
    double variance = greater(sum.yy / sum.weight - y * y - xy * xy / xx, 1);

    /* The rate is drawn toward the expected one while the evidence is weak. */
    double surprise = last.line.rate - window->expected_rate;
    double mean_variance = variance * sum.weight_squared / square(sum.weight);
    double pull = mean_variance / (square(RATE_PRIOR) + square(surprise / 2));
    double turn = (xy - pull * surprise) / (xx + pull);
    return (midline){{last.line.offset + y - turn * x, last.line.rate + turn}, sqrt(variance)};
}

midline midline_fit(const bracket_window *window)
{
    midline fit = {.line.rate = window->expected_rate, .scatter = INFINITY};
    for (int pass = 0; pass < PASSES; pass++) {
        fit = refit(window, fit);
    }
    return fit;
}
