#include "client/clock/trend.h"

#include <math.h>

/* Temperature makes a clock's rate take a random walk: about 0.04 ppm in a second, 1 ppm in ten
 * minutes. This is the variance that it gains per nanosecond. */
#define WANDER (0.04e-6 * 0.04e-6 / 1e9)

/* Estimates contradict each other when they are more standard errors apart than this. */
#define CONTRADICTION 2.0

static double square(double value)
{
    return value * value;
}

trend trend_doubt(trend line, double variance)
{
    line.rate_variance *= 1 + variance / line.offset_variance;
    line.offset_variance += variance;
    return line;
}

trend trend_allow_wander(trend line, double span)
{
    /* The errors, at its newer end, of a line fitted to an integrated random walk. */
    line.offset_variance += WANDER * span * span * span / 105;
    line.rate_variance += WANDER * span * 13 / 35;
    return line;
}

/* The second estimate's weight. Independent estimates would be weighted by inverse variance. These
 * share their samples, so the worse one adds less than that, and the ratio is squared. */
static double share(double first_variance, double second_variance)
{
    return 1 / (1 + square(second_variance / first_variance));
}

static double mix(double first, double second, double weight)
{
    return first * (1 - weight) + second * weight;
}

trend trend_merge(trend cautious, trend bold)
{
    double apart = fmax(0, fabs(bold.offset - cautious.offset) - cautious.queue_bias);
    double by_chance = square(CONTRADICTION) * (cautious.offset_variance + bold.offset_variance);
    bold = trend_doubt(bold, fmax(0, square(apart) - by_chance));

    double offset_share = share(cautious.offset_variance, bold.offset_variance);
    double rate_share = share(cautious.rate_variance, bold.rate_variance);
    return (trend){
        .offset = mix(cautious.offset, bold.offset, offset_share),
        .rate = mix(cautious.rate, bold.rate, rate_share),
        .offset_variance = mix(cautious.offset_variance, bold.offset_variance, offset_share),
        .rate_variance = mix(cautious.rate_variance, bold.rate_variance, rate_share),
        .queue_bias = mix(cautious.queue_bias, bold.queue_bias, offset_share),
    };
}
