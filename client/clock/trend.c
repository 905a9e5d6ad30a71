#include "client/clock/trend.h"

#include "client/clock/clock_model.h"
#include "client/clock/corridor.h"
#include "client/clock/midline.h"

#include <math.h>

/* A corridor in which even the best packets were slow has met either a longer route, which does no
 * harm, or a standing queue. This fraction of the worst case counts as its likely error. */
#define QUEUE_RISK 0.2

/* Temperature makes a clock's rate take a random walk: about 0.04 ppm in a second, 1 ppm in ten
 * minutes. This is the variance that it gains per nanosecond. */
#define WANDER (0.04e-6 * 0.04e-6 / 1e9)

/* Corridors contradict each other when they are more standard errors apart than this. */
#define CONTRADICTION 3.0

/* The floor is sampled by the tightest limits of this many exchanges at a time. */
#define BLOCK 16

/* Two signs of a firm floor, either of which will do. Each counts in full at its FIRM value, and
 * not at all at its SOFT one. Exponential queueing gives steps of about 0.2 scatters and a crowd of
 * 0.3; bell-shaped jitter gives about 1.2 and 0.01. */
#define FIRM_STEP  0.55
#define SOFT_STEP  0.85
#define FIRM_CROWD 0.16
#define SOFT_CROWD 0.08

/* The quickest request and the quickest reply of a stretch, which need not belong to one exchange,
 * carried to time zero at `rate`. */
static inline bracket tightest(const bracket_window *all, size_t from, size_t to, double rate)
{
    bracket best = {.low = -INFINITY, .high = INFINITY};
    for (size_t i = from; i < to; i++) {
        bracket limits = bracket_at(all, i);
        best.low = greater(best.low, limits.low - rate * limits.time);
        best.high = lesser(best.high, limits.high - rate * limits.time);
    }
    return best;
}

/* ---- How far back to look ------------------------------------------------------------------ */

/* How far a standing queue in one direction may have moved a corridor. */
static double queue_bias(const bracket_window *all, corridor_estimate fit)
{
    return greater(fit.width - all->quickest, 0) / 2;
}

static corridor_estimate newest_corridor(bracket_window window, size_t count)
{
    window.samples += window.count - count;
    window.count = count;
    corridor_estimate fit = corridor_fit(&window);
    fit.offset_variance += square(QUEUE_RISK * queue_bias(&window, fit));

    /* The errors, at its newer end, of a line fitted to an integrated random walk. */
    double span = fabs(bracket_at(&window, 0).time);
    fit.offset_variance += WANDER * span * span * span / 105;
    fit.rate_variance += WANDER * span * 13 / 35;
    return fit;
}

/* The second estimate's weight. Independent estimates would be weighted by inverse variance. These
 * share their samples, so the worse one adds less than that, and the ratio is squared. */
static double share(double first_variance, double second_variance)
{
    return 1 / (1 + square(second_variance / first_variance));
}

/* The one with less error counts for more. But if they are further apart than chance or a queue
 * explains, a clock has changed, and the excess is the longer one's error. */
static corridor_estimate merge(const bracket_window *all, corridor_estimate shorter,
                               corridor_estimate longer)
{
    double apart = fabs(longer.line.offset - shorter.line.offset) - queue_bias(all, shorter);
    double by_chance = square(CONTRADICTION) * (shorter.offset_variance + longer.offset_variance);
    double excess = greater(square(greater(apart, 0)) - by_chance, 0);
    longer.rate_variance *= 1 + excess / longer.offset_variance;
    longer.offset_variance += excess;

    double offset_share = share(shorter.offset_variance, longer.offset_variance);
    double rate_share = share(shorter.rate_variance, longer.rate_variance);
    return (corridor_estimate){
        .line.offset = mix(shorter.line.offset, longer.line.offset, offset_share),
        .line.rate = mix(shorter.line.rate, longer.line.rate, rate_share),
        .offset_variance = mix(shorter.offset_variance, longer.offset_variance, offset_share),
        .rate_variance = mix(shorter.rate_variance, longer.rate_variance, rate_share),
        .width = mix(shorter.width, longer.width, offset_share),
    };
}

/* Corridors over the newest 10, 20, 40... exchanges. A longer one has less noise and more wander,
 * so the weight settles on the length that suits the link. A short one can hardly see the rate, so
 * all but the longest expect `likely_rate`. */
static offset_line merged_corridors(const bracket_window *all, double likely_rate)
{
    bracket_window informed = *all;
    informed.expected_rate = clamp(likely_rate, -MAX_DRIFT, MAX_DRIFT);
    corridor_estimate merged = newest_corridor(informed, SYNC_SAMPLES);
    for (size_t count = 2 * (size_t)SYNC_SAMPLES; count < all->count; count *= 2) {
        merged = merge(all, merged, newest_corridor(informed, count));
    }
    return merge(all, merged, newest_corridor(*all, all->count)).line;
}

/* ---- Whether there is a floor -------------------------------------------------------------- */

/* How far the walls move from one block to the next. A clock that changes moves them too, but not
 * the round trip, so they count for no more than twice what that moves. A short history has short
 * blocks, whose steps are scaled to match. */
static double mean_step(const bracket_window *all, double rate)
{
    size_t block = all->count / 4 < BLOCK ? all->count / 4 : BLOCK;
    double walls = 0;
    double trips = 0;
    double steps = 0;
    for (size_t edge = all->count - block; edge >= block; edge -= block / 2) {
        bracket older = tightest(all, edge - block, edge, rate);
        bracket newer = tightest(all, edge, edge + block, rate);
        walls += greater(fabs(newer.low - older.low), fabs(newer.high - older.high));
        const offset_sample *next = &all->samples[edge];
        trips += fabs(quickest_trip(next, block) - quickest_trip(next - block, block));
        steps++;
    }
    return lesser(walls, 2 * trips) / steps * (double)block / BLOCK;
}

/* The share of the limits that are within `reach` of their wall, on the emptier side. It shows a
 * floor beneath a queue that comes and goes, where the steps are large. */
static double crowd(const bracket_window *all, double rate, double reach)
{
    bracket walls = tightest(all, 0, all->count, rate);
    double lows = -1; /* one of each is the wall itself */
    double highs = -1;
    for (size_t i = 0; i < all->count; i++) {
        bracket limits = tightest(all, i, i + 1, rate);
        lows += limits.low >= walls.low - reach;
        highs += limits.high <= walls.high + reach;
    }
    return lesser(lows, highs) / (double)all->count;
}

static double softness(double sign, double firm, double soft)
{
    return clamp((sign - firm) / (soft - firm), 0, 1);
}

offset_line trend_fit(const bracket_window *all)
{
    if (all->count <= SYNC_SAMPLES) { /* too short to show a rate */
        bracket limits = tightest(all, 0, all->count, all->expected_rate);
        return (offset_line){(limits.low + limits.high) / 2, all->expected_rate};
    }
    midline middle = midline_fit(all);
    offset_line corridors = merged_corridors(all, middle.line.rate);
    double step = mean_step(all, middle.line.rate) / middle.scatter;
    double near_walls = crowd(all, corridors.rate, middle.scatter / 2);
    double soft =
        lesser(softness(step, FIRM_STEP, SOFT_STEP), softness(near_walls, FIRM_CROWD, SOFT_CROWD));
    return (offset_line){mix(corridors.offset, middle.line.offset, soft),
                         mix(corridors.rate, middle.line.rate, soft)};
}
