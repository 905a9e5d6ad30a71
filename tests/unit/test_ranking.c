#include "server/core/ranking.h"
#include "tests/support/test.h"

TestSuite(ranking, .timeout = TEST_TIMEOUT);

static void add(ranking *box, char who, int64_t at_ms, int64_t bound_ms)
{
    ranking_add(box, (press){{(uint64_t)who, {who}}, MS(at_ms), .bound_ns = MS(bound_ms)});
}

static void expect_ranking(const ranking *box, const char *names, const char *ties)
{
    char got_names[RS_MAX_LISTED + 1] = "";
    char got_ties[RS_MAX_LISTED + 1] = "";
    for (uint32_t i = 0; i < box->published; i++) {
        got_names[i] = box->presses[i].who.name[0];
        got_ties[i] = ".=L"[box->presses[i].late ? 2 : box->presses[i].tie];
    }
    cr_expect_str_eq(got_names, names);
    cr_expect_str_eq(got_ties, ties);
}

Test(ranking, a_press_is_published_only_once_no_earlier_one_can_arrive)
{
    ranking box = {0};
    add(&box, 'b', 1030, 1);
    add(&box, 'c', 1400, 1);
    cr_expect_not(ranking_publish(&box, MS(1499)));
    add(&box, 'a', 1000, 1);
    add(&box, 'b', 900, 1);
    cr_expect(ranking_publish(&box, ranking_deadline(&box)));
    expect_ranking(&box, "ab", "..");
    add(&box, 'd', 0, 0);
    cr_expect(ranking_publish(&box, SECONDS(9)));
    expect_ranking(&box, "abdc", "..L.");
    cr_expect_eq(ranking_deadline(&box), RS_NEVER);
}

Test(ranking, a_wide_bound_ties_with_all_that_it_covers)
{
    ranking box = {0};
    add(&box, 'a', 0, 50);
    add(&box, 'b', 10, 1);
    add(&box, 'c', 40, 1);
    add(&box, 'd', 60, 1);
    ranking_publish(&box, SECONDS(9));
    expect_ranking(&box, "abcd", ".==.");
}

Test(ranking, the_earliest_sixteen_are_kept)
{
    ranking box = {0};
    for (char who = 'z'; who >= 'a'; who--) {
        add(&box, who, who, 0);
    }
    add(&box, '!', 500, 0);
    ranking_publish(&box, SECONDS(9));
    expect_ranking(&box, "abcdefghijklmnop", "................");
}

static void measure(delay_meter *meter, int64_t trip_ns)
{
    while (!delay_ask(meter, 7, 0)) {
    }
    delay_echoed(meter, 8, 1);
    delay_echoed(meter, 7, trip_ns);
}

Test(ranking, a_claim_reaches_back_by_the_measured_delay_under_a_cap)
{
    delay_meter meter = {0};
    cr_expect_eq(delay_credit(&meter, 0, SECONDS(9)), MS(8950));
    measure(&meter, MS(20));
    measure(&meter, MS(900));
    measure(&meter, MS(10));
    cr_expect_eq(delay_credit(&meter, 0, SECONDS(9)), MS(8910));
    cr_expect_eq(delay_credit(&meter, MS(8990), SECONDS(9)), MS(8990));
    cr_expect_eq(delay_credit(&meter, SECONDS(10), SECONDS(9)), SECONDS(9));
    measure(&meter, MS(900));
    cr_expect_eq(delay_credit(&meter, 0, SECONDS(9)), MS(8500));
}
