#include "client/clock/corridor.h"
#include "client/clock/midline.h"
#include "tests/support/test.h"

#include <math.h>

TestSuite(clock_fits, .timeout = TEST_TIMEOUT);

#define OFFSET 3e6
#define RATE   80e-6

/* One bracket a second around a known line, 10 ms each way plus exponential queueing. */
static bracket_window make_window(bracket *brackets, size_t count, rng *random, double up_mean,
                                  double down_mean)
{
    double quickest = INFINITY;
    for (size_t i = 0; i < count; i++) {
        double time = -1e9 * (double)(count - i);
        double truth = OFFSET + RATE * time;
        brackets[i] = (bracket){time, truth - 10e6 - rng_exponential(random, down_mean),
                                truth + 10e6 + rng_exponential(random, up_mean)};
        quickest = fmin(quickest, brackets[i].high - brackets[i].low);
    }
    return (bracket_window){brackets, count, 0, quickest};
}

/* The root mean square of the fit's error over its own standard error: 1 if it knows itself. */
static double overconfidence(trend (*fit)(const bracket_window *), double up_mean, double down_mean)
{
    rng random = {1};
    double sum = 0;
    for (int run = 0; run < 200; run++) {
        bracket brackets[160];
        bracket_window window = make_window(brackets, COUNT(brackets), &random, up_mean, down_mean);
        trend line = fit(&window);
        sum += pow(line.offset - OFFSET, 2) / line.offset_variance;
    }
    return sqrt(sum / 200);
}

Test(clock_fits, each_fit_knows_its_own_error)
{
    cr_expect_float_eq(overconfidence(corridor_fit, 4e6, 4e6), 1.1, 0.5);
    cr_expect_float_eq(overconfidence(midline_fit, 4e6, 4e6), 1.1, 0.5);
}

Test(clock_fits, each_fit_knows_its_own_error_when_one_direction_queues_more)
{
    cr_expect_float_eq(overconfidence(corridor_fit, 8e6, 1e6), 1.1, 0.5);
    cr_expect_float_eq(overconfidence(midline_fit, 8e6, 1e6), 1.1, 0.5);
}

Test(clock_fits, both_fits_find_a_noiseless_line)
{
    rng random = {1};
    bracket brackets[MAX_BRACKETS];
    bracket_window window = make_window(brackets, COUNT(brackets), &random, 0, 0);
    trend lines[] = {corridor_fit(&window), midline_fit(&window)};
    for (size_t i = 0; i < COUNT(lines); i++) {
        cr_expect_float_eq(lines[i].offset, OFFSET, 1);
        cr_expect_float_eq(lines[i].rate, RATE, 1e-10);
    }
}

Test(clock_fits, brackets_from_one_instant_leave_the_rate_as_expected)
{
    bracket brackets[] = {{0, -9, 30}, {0, -5, 19}, {0, -8, 15}, {0, -20, 16}, {0, -7, 17}};
    bracket_window window = {brackets, COUNT(brackets), RATE, 23};
    cr_expect_float_eq(corridor_fit(&window).offset, 5, 1e-6);
    cr_expect_float_eq(corridor_fit(&window).rate, RATE, 0.1e-6);
    cr_expect_float_eq(midline_fit(&window).rate, RATE, 0.1e-6);
}

Test(clock_fits, a_corridor_may_touch_every_limit)
{
    bracket brackets[MAX_BRACKETS];
    for (size_t i = 0; i < MAX_BRACKETS; i++) {
        double age = (double)(MAX_BRACKETS - i);
        double bow = 20 * (age - 320) * (age - 320);
        brackets[i] = (bracket){-1e9 * age, -1e6 - bow - age, 1e6 + bow};
    }
    bracket_window window = {brackets, MAX_BRACKETS, 0, 2e6};
    cr_expect_float_eq(corridor_fit(&window).offset, 0, 1e3);
}

Test(clock_fits, a_merge_prefers_the_precise_unless_it_is_contradicted)
{
    trend cautious = {.offset_variance = 100, .rate_variance = 100};
    trend bold = {.offset = 15, .offset_variance = 1, .rate_variance = 1};
    cr_expect_float_eq(trend_merge(cautious, bold).offset, 15, 0.1);
    bold.offset = 100;
    cr_expect_float_eq(trend_merge(cautious, bold).offset, 0, 0.1);
    cautious.queue_bias = 90;
    cr_expect_float_eq(trend_merge(cautious, bold).offset, 100, 0.1);
}
