#include "server/match/time_of_day.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <time.h>

TestSuite(time_of_day, .timeout = TEST_TIMEOUT);

#define AT(hours, minutes) (RS_HOUR * (hours) + RS_MINUTE * (minutes))

/* Spelt out, so that no zone file is needed. In 2025 it changed on 30 March and 26 October. */
#define BERLIN "CET-1CEST,M3.5.0,M10.5.0/3"

static const rs_phase MINUTE = {.name = "round", .length_ns = RS_MINUTE};
static const rs_match SHORT = {.phases = &MINUTE, .phase_count = 1, .rounds = 1};
static const rs_match ENDLESS = {.phases = &MINUTE, .phase_count = 1};

static int64_t utc_ns(int month, int day, int64_t of_day_ns)
{
    struct tm date = {.tm_year = 2025 - 1900, .tm_mon = month - 1, .tm_mday = day};
    return timegm(&date) * RS_SECOND + of_day_ns;
}

Test(time_of_day, is_read_on_either_clock)
{
    static const struct {
        const char *text;
        int64_t ns;
    } GOOD[] = {{"19:30", AT(19, 30)},  {"9:05", AT(9, 5)},  {"00:00:07", SECONDS(7)},
                {"7:30pm", AT(19, 30)}, {"12 AM", AT(0, 0)}, {"12:15 PM", AT(12, 15)}};
    static const char *const BAD[] = {"",      "19",       "19:3",     "24:00",
                                      "19:60", "19:30:60", "13:00 pm", "19:30 CET"};
    int64_t of_day_ns = -1;
    for (size_t i = 0; i < COUNT(GOOD); i++) {
        cr_expect(time_of_day_parse(GOOD[i].text, &of_day_ns) && of_day_ns == GOOD[i].ns, "%s",
                  GOOD[i].text);
    }
    for (size_t i = 0; i < COUNT(BAD); i++) {
        cr_expect_not(time_of_day_parse(BAD[i], &of_day_ns), "%s", BAD[i]);
    }
}

Test(time_of_day, leads_to_the_next_one_in_the_local_zone)
{
    setenv("TZ", BERLIN, 1);
    cr_expect_eq(time_of_day_start(&SHORT, AT(19, 30), utc_ns(1, 10, AT(18, 0) + 1)),
                 AT(0, 30) - 1);
    cr_expect_eq(time_of_day_start(&SHORT, AT(19, 30), utc_ns(7, 10, AT(17, 0))), AT(0, 30));
    cr_expect_eq(time_of_day_start(&SHORT, AT(19, 30), utc_ns(12, 31, AT(19, 0))), AT(23, 30));
    cr_expect_eq(time_of_day_start(&SHORT, AT(19, 30), utc_ns(1, 10, AT(18, 30))), 0);
}

Test(time_of_day, a_late_server_joins_for_up_to_twelve_hours)
{
    setenv("TZ", "UTC0", 1);
    cr_expect_eq(time_of_day_start(&ENDLESS, AT(19, 30), utc_ns(1, 1, AT(7, 29))), -AT(11, 59));
    cr_expect_eq(time_of_day_start(&ENDLESS, AT(19, 30), utc_ns(1, 1, AT(7, 30))), AT(12, 0));
}

Test(time_of_day, a_late_server_joins_only_a_match_that_still_runs)
{
    setenv("TZ", "UTC0", 1);
    rs_phase phases[] = {{.length_ns = AT(0, 5), .once = true},
                         {.length_ns = AT(0, 50)},
                         {.length_ns = AT(0, 10), .between = true}};
    rs_match match = {.phases = phases, .phase_count = 3, .rounds = 2};
    int64_t end_ns = utc_ns(5, 1, AT(10, 55));
    cr_expect_eq(time_of_day_start(&match, AT(9, 0), end_ns - 1), 1 - AT(1, 55));
    cr_expect_eq(time_of_day_start(&match, AT(9, 0), end_ns), AT(22, 5));

    phases[2].end = RS_END_HOLD;
    cr_expect_eq(time_of_day_start(&match, AT(9, 0), end_ns), -AT(1, 55));

    phases[1].length_ns = RS_MAX_LENGTH;
    match.rounds = RS_MAX_ROUNDS;
    cr_expect_eq(time_of_day_start(&match, AT(9, 0), end_ns), -AT(1, 55));
}

Test(time_of_day, counts_real_time_across_daylight_saving)
{
    setenv("TZ", BERLIN, 1);
    cr_expect_eq(time_of_day_start(&SHORT, AT(9, 0), utc_ns(3, 29, AT(21, 0))), AT(10, 0));
    cr_expect_eq(time_of_day_start(&SHORT, AT(9, 0), utc_ns(10, 25, AT(20, 0))), AT(12, 0));
    cr_expect_eq(time_of_day_start(&ENDLESS, AT(23, 0), utc_ns(3, 30, AT(2, 0))), -AT(4, 0));
}

Test(time_of_day, a_skipped_time_comes_late_and_a_repeated_one_counts_first)
{
    setenv("TZ", BERLIN, 1);
    cr_expect_eq(time_of_day_start(&SHORT, AT(2, 30), utc_ns(3, 30, AT(0, 0))), AT(1, 30));
    cr_expect_eq(time_of_day_start(&SHORT, AT(2, 30), utc_ns(10, 26, AT(0, 0))), AT(0, 30));
    cr_expect_eq(time_of_day_start(&ENDLESS, AT(2, 30), utc_ns(10, 26, AT(2, 0))), -AT(1, 30));
}
