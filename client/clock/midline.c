#include "client/clock/midline.h"

#include <math.h>

/* Keeps a divisor positive when the brackets are all alike. */
#define TINY 1e-12

/* One bracket, as the regression sees it. */
typedef struct {
    double time;
    double middle; /* less what the expected rate explains */
    double excess; /* round trip beyond the quickest */
} observation;

/* Weighted means, and weighted means of products about them. */
typedef struct {
    observation mean;
    double time_time, time_middle, middle_middle;
    double excess_excess, excess_time, excess_middle;
    double effective_count; /* how many equal weights would be as good */
} statistics;

static observation observe(const bracket_window *window, size_t index)
{
    const bracket *limits = &window->brackets[index];
    return (observation){
        .time = limits->time,
        .middle = (limits->low + limits->high) / 2 - window->expected_rate * limits->time,
        .excess = limits->high - limits->low - window->quickest,
    };
}

/* The inverse fourth power of the round trip: ordinary jitter is averaged almost evenly, while a
 * resend or a spike counts for nothing. */
static double weigh(const bracket_window *window, observation seen)
{
    double ratio = seen.excess > 0 ? window->quickest / (window->quickest + seen.excess) : 1;
    return ratio * ratio * ratio * ratio;
}

static statistics gather(const bracket_window *window)
{
    double total = 0;
    observation sum = {0};
    for (size_t i = 0; i < window->count; i++) {
        observation seen = observe(window, i);
        double weight = weigh(window, seen);
        total += weight;
        sum.time += weight * seen.time;
        sum.middle += weight * seen.middle;
        sum.excess += weight * seen.excess;
    }
    statistics stats = {.mean = {sum.time / total, sum.middle / total, sum.excess / total}};
    double squared_weights = 0;
    for (size_t i = 0; i < window->count; i++) {
        observation seen = observe(window, i);
        double weight = weigh(window, seen) / total;
        double time = seen.time - stats.mean.time;
        double middle = seen.middle - stats.mean.middle;
        double excess = seen.excess - stats.mean.excess;
        squared_weights += weight * weight;
        stats.time_time += weight * time * time;
        stats.time_middle += weight * time * middle;
        stats.middle_middle += weight * middle * middle;
        stats.excess_excess += weight * excess * excess;
        stats.excess_time += weight * excess * time;
        stats.excess_middle += weight * excess * middle;
    }
    stats.effective_count = 1 / squared_weights;
    return stats;
}

/* If one direction queues more, midpoints lean that way as the round trip grows. Following the
 * lean from the quickest round trip to the average one tells how far it has pulled the line. */
static double lean_bias(const statistics *stats, double rate)
{
    double lean =
        (stats->excess_middle - rate * stats->excess_time) / (stats->excess_excess + TINY);
    return lean * stats->mean.excess;
}

trend midline_fit(const bracket_window *window)
{
    statistics stats = gather(window);
    double explained = stats.time_middle * stats.time_middle / (stats.time_time + TINY);
    double scatter = fmax(stats.middle_middle - explained, 1); /* stamps are whole numbers */
    double mean_variance = scatter / fmax(stats.effective_count - 2, TINY);

    /* Least squares, with the rate drawn toward the expected one while the evidence is weak. */
    double prior_variance = 2 * TYPICAL_RATE_ERROR * TYPICAL_RATE_ERROR;
    double leverage = stats.time_time + mean_variance / prior_variance;
    double rate = stats.time_middle / leverage;
    double rate_variance = mean_variance / leverage;
    trend line = {
        .offset = stats.mean.middle - rate * stats.mean.time,
        .rate = window->expected_rate + rate,
        .offset_variance = mean_variance + rate_variance * stats.mean.time * stats.mean.time,
        .rate_variance = rate_variance,
    };
    return trend_doubt(line, pow(lean_bias(&stats, rate), 2));
}
