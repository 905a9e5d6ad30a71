#include "client/tools/link.h"
#include "tests/support/test.h"

#include <math.h>

TestSuite(link, .timeout = TEST_TIMEOUT);

#define DATAGRAMS 40000

typedef struct {
    double loss;
    double mean_ms;
    double least_ms;
} summary;

static summary measure(const char *name, link_direction direction, int64_t age_ns)
{
    rng random = {1};
    summary result = {.least_ms = INFINITY};
    int arrived = 0;
    for (int i = 0; i < DATAGRAMS; i++) {
        int64_t delay_ns = link_delay_ns(link_find(name), &random, direction, age_ns);
        if (delay_ns != LINK_DROPPED) {
            double delay_ms = (double)delay_ns / (double)RS_MILLISECOND;
            result.mean_ms += (delay_ms - result.mean_ms) / ++arrived;
            result.least_ms = fmin(result.least_ms, delay_ms);
        }
    }
    result.loss = 1 - (double)arrived / DATAGRAMS;
    return result;
}

Test(link, is_found_by_name)
{
    cr_expect_str_eq(link_find("WiFi")->name, "wifi");
    cr_expect_null(link_find("pigeon"));
}

Test(link, delay_is_floor_plus_queue_plus_spikes)
{
    summary up = measure("mobile", LINK_UP, 0);
    cr_expect_float_eq(up.mean_ms, 25 + 20 + 0.03 * 150, 0.7);
    cr_expect(up.least_ms >= 25 && up.least_ms < 25.5);
    cr_expect_float_eq(up.loss, 0.02, 0.003);
    cr_expect_float_eq(measure("mobile", LINK_DOWN, 0).mean_ms, 25 + 8 + 0.03 * 150, 0.7);
}

Test(link, some_links_change_with_time)
{
    cr_expect_float_eq(measure("bloat", LINK_UP, SECONDS(19)).mean_ms, 14, 0.1);
    cr_expect_float_eq(measure("bloat", LINK_UP, SECONDS(20)).mean_ms, 14 + 112.5, 0.5);
    cr_expect_float_eq(measure("bloat", LINK_DOWN, SECONDS(20)).mean_ms, 14, 0.1);
    cr_expect_float_eq(measure("reroute", LINK_DOWN, SECONDS(100)).least_ms, 45, 0.01);
    cr_expect_float_eq(measure("reroute", LINK_DOWN, SECONDS(200)).least_ms, 20, 0.01);
}

Test(link, the_odd_ones_are_as_named)
{
    cr_expect_float_eq(measure("asymmetric", LINK_UP, 0).mean_ms,
                       measure("asymmetric", LINK_DOWN, 0).mean_ms + 40, 0.05);
    summary far = measure("far", LINK_UP, 0);
    cr_expect(far.least_ms == 100 && far.mean_ms == 100 && far.loss == 0);
    summary bell = measure("bell", LINK_DOWN, 0);
    cr_expect(fabs(bell.mean_ms - 50) < 0.2 && bell.least_ms < 26);
}
