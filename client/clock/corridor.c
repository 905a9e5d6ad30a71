/* Each rate has one widest corridor. If packets land near the floor about `spacing` apart, then a
 * corridor that is narrower by that much at each wall is e times less likely to be the true one.
 * The fit is the mean of all the corridors, weighted so, and its error is their variance. */
#include "client/clock/corridor.h"

#include "client/clock/clock_model.h"

#include <math.h>
#include <stdbool.h>

/* The spacing is measured on this many packets behind the one that touches each wall. */
#define RUNNERS_UP 4

/* Weights below exp(this) cannot change the result. */
#define NEGLIGIBLE (-50)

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
    const bracket_window *window;
    wall side;
    size_t count;
    size_t resting;                 /* the corner that the wall rests on */
    uint16_t corners[MAX_BRACKETS]; /* indices: points would take 10 KB of stack */
} hull;

typedef struct {
    double rate;
    double centre; /* at time zero */
    double width;
} corridor;

static inline point limit_point(const bracket_window *window, size_t index, wall side)
{
    bracket limits = bracket_at(window, index);
    return (point){limits.time, side == UPPER ? limits.high : -limits.low};
}

static double height_now(point from, wall side, double rate)
{
    return from.height - (double)side * rate * from.time;
}

/* ---- Every corridor that fits -------------------------------------------------------------- */

static inline point corner(const hull *self, size_t index)
{
    return limit_point(self->window, self->corners[index], self->side);
}

static bool bends_upward(point a, point b, point c)
{
    return (b.height - a.height) * (c.time - b.time) < (c.height - b.height) * (b.time - a.time);
}

/* Andrew's monotone chain. Of limits from one instant it keeps the tightest, so the corners' times
 * strictly increase. */
static void hull_add(hull *self, size_t index)
{
    point next = limit_point(self->window, index, self->side);
    point last = corner(self, self->count - 1);
    if (next.time == last.time && next.height >= last.height) {
        return;
    }
    while (self->count > 1 && !bends_upward(corner(self, self->count - 2), last, next)) {
        last = corner(self, --self->count - 1);
    }
    self->count -= next.time == last.time;
    self->corners[self->count++] = (uint16_t)index;
}

/* The lower convex hull. A limit with a tighter one on each side is no corner, and most are so. */
static void hull_build(hull *self, const bracket_window *window, wall side)
{
    bool is_lowest_since[MAX_BRACKETS];
    double lowest = INFINITY;
    for (size_t i = window->count - 1; i > 0; i--) {
        double height = limit_point(window, i, side).height;
        is_lowest_since[i] = height <= lowest;
        lowest = lesser(lowest, height);
    }
    *self = (hull){.window = window, .side = side, .count = 1};
    lowest = corner(self, 0).height;
    for (size_t i = 1; i < window->count; i++) {
        double height = limit_point(window, i, side).height;
        if (is_lowest_since[i] || height <= lowest) {
            hull_add(self, i);
        }
        lowest = lesser(lowest, height);
    }
}

/* As the rate rises, the upper wall rolls along its hull toward newer corners, and the lower wall
 * toward older ones. This is the rate at which it next does, or infinity at its last corner. */
static double rolls_at(const hull *self)
{
    size_t next = self->resting + (size_t)self->side;
    if (next >= self->count) {
        return INFINITY;
    }
    point a = corner(self, self->resting);
    point b = corner(self, next);
    return (double)self->side * (b.height - a.height) / (b.time - a.time);
}

static double roll_to(hull *self, double rate)
{
    while (rolls_at(self) <= rate) {
        self->resting += (size_t)self->side;
    }
    return height_now(corner(self, self->resting), self->side, rate);
}

static corridor turn_to(hull *upper, hull *lower, double rate)
{
    double high = roll_to(upper, rate);
    double low = -roll_to(lower, rate);
    return (corridor){rate, (high + low) / 2, high - low};
}

static corridor first_stop(hull *upper, hull *lower)
{
    upper->resting = 0;
    lower->resting = lower->count - 1;
    return turn_to(upper, lower, -MAX_DRIFT);
}

/* A corridor that turns through every allowed rate stops wherever a wall changes corner, and at the
 * expected rate, where the prior has its peak. Between two stops, everything changes linearly. */
static corridor next_stop(hull *upper, hull *lower, corridor from)
{
    double expected_rate = upper->window->expected_rate;
    double end = from.rate < expected_rate ? expected_rate : MAX_DRIFT;
    return turn_to(upper, lower, lesser(end, lesser(rolls_at(upper), rolls_at(lower))));
}

/* ---- How likely each one is ---------------------------------------------------------------- */

static corridor widest_of(hull *upper, hull *lower)
{
    corridor widest = first_stop(upper, lower);
    for (corridor tried = widest; tried.rate < MAX_DRIFT;) {
        tried = next_stop(upper, lower, tried);
        widest = tried.width > widest.width ? tried : widest;
    }
    return widest;
}

/* The typical gap between the limits that are nearest to one wall. */
static double wall_spacing(const bracket_window *window, wall side, double rate)
{
    double nearest[RUNNERS_UP + 1];
    for (size_t rank = 0; rank <= RUNNERS_UP; rank++) {
        nearest[rank] = INFINITY;
    }
    for (size_t i = 0; i < window->count; i++) {
        double height = height_now(limit_point(window, i, side), side, rate);
        if (height < nearest[RUNNERS_UP]) {
            size_t rank = RUNNERS_UP;
            for (; rank > 0 && nearest[rank - 1] > height; rank--) {
                nearest[rank] = nearest[rank - 1];
            }
            nearest[rank] = height;
        }
    }
    return (nearest[RUNNERS_UP] - nearest[0]) / RUNNERS_UP;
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
    double mean = mix(first, last, weight.mean);
    self->mass += weight.mass;
    self->sum += weight.mass * mean;
    self->squares += weight.mass * (square(mean) + square(last - first) * weight.variance);
}

static double moments_variance(moments of)
{
    return greater(of.squares / of.mass - square(of.sum / of.mass), 1e-30);
}

/* The logarithm of a corridor's weight. At its peak it is from -20 to 0, so exp() is in range. */
static double log_weight(corridor tried, corridor widest, double spacing, double expected_rate)
{
    return lesser(tried.width - widest.width, 0) / (2 * spacing) -
           fabs(tried.rate - expected_rate) / TYPICAL_RATE_ERROR;
}

static corridor_estimate weighted_mean(hull *upper, hull *lower, corridor widest, double spacing)
{
    double expected_rate = upper->window->expected_rate;
    moments centre = {0};
    moments rate = {0};
    for (corridor from = first_stop(upper, lower), to; from.rate < MAX_DRIFT; from = to) {
        to = next_stop(upper, lower, from);
        double first = log_weight(from, widest, spacing, expected_rate);
        double last = log_weight(to, widest, spacing, expected_rate);
        if (greater(first, last) > NEGLIGIBLE) {
            spread weight = exponential_spread(first, last);
            weight.mass *= to.rate - from.rate;
            moments_add(&centre, from.centre, to.centre, weight);
            moments_add(&rate, from.rate, to.rate, weight);
        }
    }
    return (corridor_estimate){
        .line = {centre.sum / centre.mass, rate.sum / rate.mass},
        /* Even at the right rate, each wall stands about one spacing off its floor. */
        .offset_variance = moments_variance(centre) + square(spacing),
        .rate_variance = moments_variance(rate),
        .width = widest.width,
    };
}

corridor_estimate corridor_fit(const bracket_window *window)
{
    hull upper;
    hull lower;
    hull_build(&upper, window, UPPER);
    hull_build(&lower, window, LOWER);
    corridor widest = widest_of(&upper, &lower);
    double upper_spacing = wall_spacing(window, UPPER, widest.rate);
    double lower_spacing = wall_spacing(window, LOWER, widest.rate);
    double spacing = greater((upper_spacing + lower_spacing) / 2, 1); /* stamps are whole numbers */
    return weighted_mean(&upper, &lower, widest, spacing);
}
