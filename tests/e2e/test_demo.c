/* What `make run` starts, with no display. */
#include "tests/support/process.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>

TestSuite(demo, .timeout = TEST_TIMEOUT);

#define DEMO_CHILDREN 7

/* Whatever the demo leaves behind becomes the test's child, where it can be counted. */
static child *start_demo(sandbox *box, const char *const *words, const char *const *environment)
{
    cr_assert_eq(prctl(PR_SET_CHILD_SUBREAPER, 1), 0);
    return process_start(box, words, &(child_options){.environment = environment});
}

static int await_orphans(void)
{
    int64_t deadline_ns = rs_now() + PATIENCE_NS;
    int count = 0;
    for (pid_t orphan; (orphan = waitpid(-1, NULL, WNOHANG)) >= 0; count += orphan > 0) {
        cr_assert_lt(rs_now(), deadline_ns, "a process has outlived the demo");
        process_sleep(MS(5));
    }
    return count;
}

/* Waits for a row of this link with a countdown, and checks its error against its bound. */
static void expect_row(sandbox *box, child *demo, const char *link)
{
    const char *start = sandbox_format(box, "\n%-7s round ", link);
    process_await_output(demo, start);
    char *figures = strchr(strstr(child_output(demo), start), ':') + strlen(":00");
    double error_ms = strtod(figures, &figures);
    double bound_ms = strtod(figures, NULL);
    cr_expect(bound_ms > 0 && fabs(error_ms) <= bound_ms, "%s", child_output(demo));
}

Test(demo, shows_three_rows_obeys_the_operator_and_stops_on_ctrl_c)
{
    sandbox *box = sandbox_open();
    child *demo = start_demo(box, WORDS("roundsync-demo"), NULL);
    process_await_output(demo, " pause\n");
    endpoint server = {0};
    cr_assert_eq(sscanf(strstr(child_output(demo), "--server"), "--server %23s", server.address),
                 1);
    cr_expect_eq(process_status(process_ctl(box, &server, WORDS("next"))), 0);

    expect_row(box, demo, "lan");
    expect_row(box, demo, "wifi");
    expect_row(box, demo, "mobile");
    cr_expect_null(strchr(child_output(demo), '\x1b'));

    cr_assert(child_signal(demo, SIGINT));
    cr_expect_eq(process_status(demo), 0);
    cr_expect_eq(await_orphans(), 0);
}

Test(demo, ends_after_its_time)
{
    sandbox *box = sandbox_open();
    child *demo = start_demo(box, WORDS("roundsync-demo", "--sync", "single", "--for", "1s"), NULL);
    cr_expect_eq(process_status(demo), 0, "%s", child_errors(demo));
    cr_expect_eq(await_orphans(), 0);
}

Test(demo, takes_its_children_with_it_when_killed)
{
    sandbox *box = sandbox_open();
    child *demo = start_demo(box, WORDS("roundsync-demo"), NULL);
    process_await_output(demo, "\nmobile ");
    cr_assert(child_signal(demo, SIGKILL));
    process_status(demo);
    cr_expect_eq(await_orphans(), DEMO_CHILDREN);
}

Test(demo, falls_back_to_rows_when_the_display_does_not_work)
{
    sandbox *box = sandbox_open();
    child *demo = start_demo(box, WORDS("roundsync-demo"), WORDS("WAYLAND_DISPLAY=gone"));
    process_await_output(demo, "The windows do not work");
    process_await_output(demo, " synced\n");
    process_stop(demo);
    cr_expect_eq(await_orphans(), 0);
}
