#include "client/clock/corridor.h"
#include "client/clock/midline.h"
#include "client/clock/trend.h"
#include "tests/support/test.h"

#include <math.h>

TestSuite(clock_fits, .timeout = TEST_TIMEOUT);

#define OFFSET 3e6
#define RATE   80e-6

/* One sample a second around a known line, 10 ms each way plus exponential queueing. */
static bracket_window make_window(offset_sample *samples, size_t count, rng *random, double up_mean,
                                  double down_mean)
{
    double quickest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        int64_t time_ns = -SECONDS((int64_t)(count - i));
        double truth = OFFSET + RATE * (double)time_ns;
        samples[i].server_ns = time_ns;
        samples[i].low_ns = llround(truth - 10e6 - rng_exponential(random, down_mean));
        samples[i].high_ns = llround(truth + 10e6 + rng_exponential(random, up_mean));
        quickest = fmin(quickest, (double)(samples[i].high_ns - samples[i].low_ns));
    }
    return (bracket_window){.samples = samples, .count = count, .quickest = quickest};
}

/* The root mean square of the fit's error over its own standard error: 1 if it knows itself. */
static double overconfidence(double up_mean, double down_mean)
{
    rng random = {1};
    double sum = 0;
    for (int run = 0; run < 200; run++) {
        offset_sample samples[160];
        bracket_window window = make_window(samples, COUNT(samples), &random, up_mean, down_mean);
        corridor_estimate fit = corridor_fit(&window);
        sum += square(fit.line.offset - OFFSET) / fit.offset_variance;
    }
    return sqrt(sum / 200);
}

Test(clock_fits, a_corridor_knows_its_own_error)
{
    cr_expect_float_eq(overconfidence(4e6, 4e6), 1.1, 0.5);
    cr_expect_float_eq(overconfidence(8e6, 1e6), 1.1, 0.5);
}

Test(clock_fits, every_fit_finds_a_noiseless_line)
{
    rng random = {1};
    offset_sample samples[MAX_BRACKETS];
    bracket_window window = make_window(samples, COUNT(samples), &random, 0, 0);
    offset_line lines[] = {corridor_fit(&window).line, midline_fit(&window).line,
                           trend_fit(&window)};
    for (size_t i = 0; i < COUNT(lines); i++) {
        cr_expect_float_eq(lines[i].offset, OFFSET, 1);
        cr_expect_float_eq(lines[i].rate, RATE, 1e-10);
    }
}

Test(clock_fits, brackets_from_one_instant_leave_the_rate_as_expected)
{
    offset_sample samples[] = {{0, -9, 30}, {0, -5, 19}, {0, -8, 15}, {0, -20, 16}, {0, -7, 17}};
    bracket_window window = {
        .samples = samples, .count = COUNT(samples), .expected_rate = RATE, .quickest = 23};
    cr_expect_float_eq(corridor_fit(&window).line.offset, 5, 1e-6);
    cr_expect_float_eq(corridor_fit(&window).line.rate, RATE, 0.1e-6);
    cr_expect_float_eq(midline_fit(&window).line.rate, RATE, 0.1e-6);
}

Test(clock_fits, identical_brackets_of_no_width_are_believed)
{
    offset_sample samples[100];
    for (size_t i = 0; i < COUNT(samples); i++) {
        samples[i] = (offset_sample){0, MS(7), MS(7)};
    }
    bracket_window window = {.samples = samples, .count = COUNT(samples), .quickest = 1};
    cr_expect_float_eq(trend_fit(&window).offset, 7e6, 1);
    cr_expect_float_eq(trend_fit(&window).rate, 0, 0.1e-6);
}

Test(clock_fits, a_corridor_may_touch_every_limit)
{
    offset_sample samples[MAX_BRACKETS];
    for (int64_t i = 0; i < MAX_BRACKETS; i++) {
        int64_t age = MAX_BRACKETS - i;
        int64_t bow_ns = 20 * (age - 320) * (age - 320);
        samples[i] = (offset_sample){-SECONDS(age), -MS(1) - bow_ns - age, MS(1) + bow_ns};
    }
    bracket_window window = {.samples = samples, .count = MAX_BRACKETS, .quickest = 2e6};
    cr_expect_float_eq(corridor_fit(&window).line.offset, 0, 1e3);
}

/* The round trips stay as they were, so only the distance from the line gives these away. */
Test(clock_fits, stray_midpoints_hardly_move_the_midline)
{
    rng random = {1};
    offset_sample samples[400];
    bracket_window window = make_window(samples, COUNT(samples), &random, 1e6, 1e6);
    for (size_t i = 0; i < COUNT(samples); i += 20) {
        samples[i].low_ns += MS(9);
        samples[i].high_ns += MS(9);
    }
    cr_expect_float_eq(midline_fit(&window).line.offset, OFFSET, 0.2e6);
}
