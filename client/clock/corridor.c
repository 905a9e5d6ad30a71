/* Each rate has one widest corridor. If packets land near the floor about `spacing` apart, then a
 * corridor that is narrower by that much at each wall is e times less likely to be the true one.
 * The fit is the mean of all the corridors, weighted so, and its error is their variance. */
#include "client/clock/corridor.h"

#include "client/clock/clock_model.h"

#include <math.h>
#include <stdbool.h>

/* The spacing is measured on this many packets behind the one that touches each wall. */
#define RUNNERS_UP 4

/* A window in which even the best packets were slow has met either a longer route, which does no
 * harm, or a standing queue. This fraction of the worst case counts as its likely error. */
#define QUEUE_RISK 0.2

/* Weights below exp(this) cannot change the result. */
#define NEGLIGIBLE (-30)

/* As a factor, it mirrors the lower wall, so that the code for the upper one serves both. */
typedef enum {
    LOWER = -1,
    UPPER = 1
} wall;

typedef struct {
    double time;
    double height;
} point;

/* The only limits that a straight wall can touch, oldest first. */
typedef struct {
    point corners[MAX_BRACKETS];
    size_t count;
} hull;

typedef struct {
    double rate;
    double centre; /* at time zero */
    double width;
} corridor;

/* Corridors in order of rate. Between two neighbours, centre and width change linearly. */
typedef struct {
    corridor knots[2 * MAX_BRACKETS + 1];
    size_t count;
} corridor_fan;

/* fmin is a library call, which is felt in the inner loops. */
static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static point limit_point(const bracket *limits, wall side)
{
    return (point){limits->time, side == UPPER ? limits->high : -limits->low};
}

static double height_now(point from, double rate)
{
    return from.height - rate * from.time;
}

/* ---- Every corridor that fits -------------------------------------------------------------- */

static bool bends_upward(point a, point b, point c)
{
    return (b.height - a.height) * (c.time - b.time) < (c.height - b.height) * (b.time - a.time);
}

/* The lower convex hull, by Andrew's monotone chain. Its times strictly increase. */
static void hull_build(hull *self, const bracket_window *window, wall side)
{
    point *corners = self->corners;
    corners[0] = limit_point(&window->brackets[0], side);
    size_t count = 1;
    for (size_t i = 1; i < window->count; i++) {
        point next = limit_point(&window->brackets[i], side);
        if (next.time == corners[count - 1].time) {
            count--;
            next.height = lesser(next.height, corners[count].height);
        }
        while (count >= 2 && !bends_upward(corners[count - 2], corners[count - 1], next)) {
            count--;
        }
        corners[count++] = next;
    }
    self->count = count;
}

/* The rate of the edge from one corner to another, or infinity if the hull ends first. */
static double edge_rate(const hull *self, size_t from, size_t to, wall side)
{
    if (from >= self->count || to >= self->count) {
        return INFINITY;
    }
    point a = self->corners[from];
    point b = self->corners[to];
    return (double)side * (b.height - a.height) / (b.time - a.time);
}

/* Turns the corridor through every allowed rate. As it turns, the upper wall rolls along its hull
 * toward newer corners and the lower wall toward older ones. There is a knot wherever either
 * changes corner, and one at the expected rate, where the prior has its peak. */
static void fan_build(corridor_fan *self, const bracket_window *window)
{
    hull upper;
    hull lower;
    hull_build(&upper, window, UPPER);
    hull_build(&lower, window, LOWER);
    size_t up = 0;
    size_t down = lower.count - 1;
    double upper_rolls = edge_rate(&upper, up, up + 1, UPPER);
    double lower_rolls = edge_rate(&lower, down, down - 1, LOWER);
    double rate = -MAX_DRIFT;
    self->count = 0;
    for (;;) {
        while (up + 1 < upper.count && upper_rolls <= rate) {
            up++;
            upper_rolls = edge_rate(&upper, up, up + 1, UPPER);
        }
        while (down > 0 && lower_rolls <= rate) {
            down--;
            lower_rolls = edge_rate(&lower, down, down - 1, LOWER);
        }
        double high = height_now(upper.corners[up], rate);
        double low = -height_now(lower.corners[down], -rate);
        self->knots[self->count++] = (corridor){rate, (high + low) / 2, high - low};
        if (rate >= MAX_DRIFT) {
            return;
        }
        double stop = rate < window->expected_rate ? window->expected_rate : MAX_DRIFT;
        rate = lesser(stop, lesser(upper_rolls, lower_rolls));
    }
}

static corridor fan_widest(const corridor_fan *self)
{
    corridor widest = self->knots[0];
    for (size_t i = 1; i < self->count; i++) {
        if (self->knots[i].width > widest.width) {
            widest = self->knots[i];
        }
    }
    return widest;
}

/* ---- How likely each one is ---------------------------------------------------------------- */

/* The typical gap between the limits that are nearest to one wall. */
static double wall_spacing(const bracket_window *window, wall side, double rate)
{
    double nearest[RUNNERS_UP + 1];
    for (size_t rank = 0; rank <= RUNNERS_UP; rank++) {
        nearest[rank] = INFINITY;
    }
    for (size_t i = 0; i < window->count; i++) {
        double height = height_now(limit_point(&window->brackets[i], side), (double)side * rate);
        if (height < nearest[RUNNERS_UP]) {
            size_t rank = RUNNERS_UP;
            for (; rank > 0 && nearest[rank - 1] > height; rank--) {
                nearest[rank] = nearest[rank - 1];
            }
            nearest[rank] = height;
        }
    }
    double sum = 0;
    for (size_t rank = 1; rank <= RUNNERS_UP; rank++) {
        sum += (nearest[rank] - nearest[0]) / (double)rank;
    }
    return sum / RUNNERS_UP;
}

static double log_weight(const corridor *knot, double spacing, double expected_rate)
{
    return knot->width * (0.5 / spacing) -
           fabs(knot->rate - expected_rate) * (1 / TYPICAL_RATE_ERROR);
}

/* ---- Their weighted mean ------------------------------------------------------------------- */

/* A weight spread over the positions from 0 to 1. */
typedef struct {
    double mass;
    double mean;
    double variance;
} spread;

/* The spread whose logarithm runs straight from `first` to `last`. */
static spread exponential_spread(double first, double last)
{
    double rise = last - first;
    if (fabs(rise) < 0.25) { /* nearly flat: a series is quicker, and loses no digits */
        return (spread){exp(first + rise / 2), 0.5 + rise / 12, 1.0 / 12};
    }
    double a = exp(first);
    double b = exp(last);
    return (spread){(b - a) / rise, b / (b - a) - 1 / rise,
                    1 / (rise * rise) - a * b / ((b - a) * (b - a))};
}

typedef struct {
    double mass;
    double sum;
    double squares;
} moments;

/* Adds a quantity that runs straight from `first` to `last` under `weight`. */
static void moments_add(moments *self, double first, double last, spread weight)
{
    double range = last - first;
    double mean = first + range * weight.mean;
    self->mass += weight.mass;
    self->sum += weight.mass * mean;
    self->squares += weight.mass * (mean * mean + range * range * weight.variance);
}

static double moments_mean(const moments *self)
{
    return self->sum / self->mass;
}

static double moments_variance(const moments *self)
{
    double mean = moments_mean(self);
    return fmax(self->squares / self->mass - mean * mean, 1e-30);
}

static trend fan_mean(const corridor_fan *self, double spacing, double expected_rate)
{
    double peak = -INFINITY;
    for (size_t i = 0; i < self->count; i++) {
        double level = log_weight(&self->knots[i], spacing, expected_rate);
        peak = level > peak ? level : peak;
    }
    moments offset = {0};
    moments rate = {0};
    for (size_t i = 1; i < self->count; i++) {
        const corridor *from = &self->knots[i - 1];
        const corridor *to = &self->knots[i];
        double first = log_weight(from, spacing, expected_rate) - peak;
        double last = log_weight(to, spacing, expected_rate) - peak;
        if (first > NEGLIGIBLE || last > NEGLIGIBLE) {
            spread weight = exponential_spread(first, last);
            weight.mass *= to->rate - from->rate;
            moments_add(&offset, from->centre, to->centre, weight);
            moments_add(&rate, from->rate, to->rate, weight);
        }
    }
    return (trend){
        .offset = moments_mean(&offset),
        .rate = moments_mean(&rate),
        .offset_variance = moments_variance(&offset),
        .rate_variance = moments_variance(&rate),
    };
}

trend corridor_fit(const bracket_window *window)
{
    corridor_fan fan;
    fan_build(&fan, window);
    corridor widest = fan_widest(&fan);
    double upper_spacing = wall_spacing(window, UPPER, widest.rate);
    double lower_spacing = wall_spacing(window, LOWER, widest.rate);
    double spacing = fmax((upper_spacing + lower_spacing) / 2, 1); /* stamps are whole numbers */

    trend line = fan_mean(&fan, spacing, window->expected_rate);
    /* Even at the right rate, each wall stands about one spacing off its floor. */
    line.offset_variance += spacing * spacing / 2;

    line.queue_bias = fmax(widest.width - window->quickest, 0) / 2;
    line.offset_variance += pow(QUEUE_RISK * line.queue_bias, 2);
    return line;
}
