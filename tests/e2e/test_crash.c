/* The server is killed, and its disk fails. */
#include "server/app/state_file.h"
#include "shared/cli/file.h"
#include "shared/os/clock.h"
#include "tests/support/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

TestSuite(crash, .timeout = TEST_TIMEOUT);

static endpoint start(sandbox *box, const char *port)
{
    return process_server(box, WORDS("--round", "1h", "--state", sandbox_path(box, "state"),
                                     "--port", sandbox_format(box, "%s", port)));
}

static void kill_server(const endpoint *server)
{
    child_signal(server->process, SIGKILL);
    cr_assert_eq(process_status(server->process), 128 + SIGKILL);
}

/* The local time at which the round will end: it holds still while the round runs. */
static int64_t end_us(const json_t *event, const endpoint *server)
{
    return event_number(event, "server_us") + event_number(event, "remaining_us") -
           server->offset_us;
}

Test(crash, six_named_screens_return_to_the_restored_round)
{
    sandbox *box = sandbox_open();
    endpoint server = start(box, "0");
    child *screens[6];
    for (int i = 0; i < 6; i++) {
        screens[i] =
            process_client(box, &server, WORDS("--name", sandbox_format(box, "table %d", i)));
        process_event(screens[i], "synced");
    }
    process_command(box, &server, WORDS("add", "3m"));
    int64_t before_us = end_us(process_match_status(box, &server), &server);
    kill_server(&server);

    endpoint again = start(box, server.port);
    for (int i = 0; i < 6; i++) {
        process_event(screens[i], "synced");
        json_t *tick = process_event_with(screens[i], "tick", "status", "synced");
        cr_expect_leq(imaxabs(end_us(tick, &again) - before_us), 10);
        cr_expect_leq(imaxabs(tick_error_us(tick, &again)), event_number(tick, "bound_us"));
        cr_expect(strstr(child_output(again.process), sandbox_format(box, "\"table %d\"", i)));
    }
    process_stop(again.process);
}

/* Each adds a second to a paused round, so the time left counts the commands that applied. An
 * operator who had no answer sends the command again by itself, to the restarted server. */
Test(crash, killed_at_random_moments_it_applies_each_acknowledged_command_once)
{
    sandbox *box = sandbox_open();
    rng random = {1};
    endpoint server = start(box, "0");
    process_command(box, &server, WORDS("pause"));
    int64_t paused_us = event_number(process_match_status(box, &server), "remaining_us");
    child *operators[36];
    for (size_t i = 0; i < COUNT(operators); i++) {
        operators[i] = sandbox_adopt(box, launch_ctl(&server, WORDS("add", "1s")));
        if (i % 2 == 1) {
            process_sleep(rng_between(&random, 0, MS(25)));
            kill_server(&server);
            server = start(box, server.port);
        }
    }
    int64_t acknowledged = 0;
    for (size_t i = 0; i < COUNT(operators); i++) {
        acknowledged += process_status(operators[i]) == 0;
    }
    int64_t applied =
        (event_number(process_match_status(box, &server), "remaining_us") - paused_us) / 1000000;
    cr_expect(acknowledged > 0 && applied >= acknowledged && applied <= (int64_t)COUNT(operators),
              "%" PRId64 " acknowledged, %" PRId64 " applied", acknowledged, applied);
    process_stop(server.process);
}

static void expect_left_alone(sandbox *box, const char *round, int status, const char *words)
{
    const char *path = sandbox_path(box, "state");
    size_t length = 0;
    char *before = file_read(path, 65536, &length);
    child *server = process_run(box, WORDS("roundsync-server", "--bind", "127.0.0.1", "--port", "0",
                                           "--round", round, "--state", path));
    char *after = file_read(path, 65536, &length);
    cr_expect_eq(process_status(server), status);
    cr_expect(strstr(child_errors(server), words), "%s", child_errors(server));
    cr_expect(status == 1 || (before && after && strcmp(before, after) == 0));
    free(before);
    free(after);
}

Test(crash, a_file_that_cannot_be_used_is_reported_and_left_untouched)
{
    sandbox *box = sandbox_open();
    endpoint server = start(box, "0");
    expect_left_alone(box, "1h", 1, "in use by another server");
    process_stop(server.process);
    expect_left_alone(box, "0", 2, "another match");
    sandbox_write(box, "state", "{\"kind\": \"roundsync state\", \"format\": 2}");
    expect_left_alone(box, "1h", 2, "newer release");
    sandbox_write(box, "state", "{\"kind\": \"roundsync st");
    expect_left_alone(box, "1h", 2, "corrupt");
}

/* A folder stands where the server writes its draft, so every save fails, as on a full disk. */
Test(crash, a_failing_disk_refuses_the_command_and_the_countdown_goes_on)
{
    sandbox *box = sandbox_open();
    endpoint server = start(box, "0");
    const char *draft = sandbox_path(box, "state.new");
    while (mkdir(draft, 0700) != 0) {
        process_sleep(MS(10));
    }
    child *ctl = process_ctl(box, &server, WORDS("pause"));
    cr_expect_eq(process_status(ctl), 1);
    cr_expect(strstr(child_errors(ctl), "could not be saved: Is a directory"), "%s",
              child_errors(ctl));
    cr_expect_str_eq(event_text(process_match_status(box, &server), "state"), "running");
    cr_assert_eq(remove(draft), 0);
    process_command(box, &server, WORDS("pause"));
    process_stop(server.process);
}

/* A pipe that nobody reads stands there, so the save waits for ever. */
Test(crash, a_stuck_disk_does_not_stop_the_time_replies)
{
    sandbox *box = sandbox_open();
    endpoint server = start(box, "0");
    while (mkfifo(sandbox_path(box, "state.new"), 0600) != 0) {
        process_sleep(MS(10));
    }
    child *ctl = sandbox_adopt(box, launch_ctl(&server, WORDS("pause")));
    process_sleep(MS(500));
    child *screen = process_client(box, &server, NULL);
    cr_expect_str_eq(event_text(process_event(screen, "tick"), "state"), "running");
    cr_expect_neq(child_wait(ctl, 0), 0, "nothing is acknowledged before it is on the disk");
}

/* The golden file comes from another boot, and the test sets its wall clock's time anew. */
static endpoint start_after_reboot(sandbox *box, int64_t downtime_ns)
{
    size_t length = 0;
    char *text = file_read("tests/golden/state-1.json", 65536, &length);
    state_file state;
    cr_assert_eq(state_file_decode(text, length, &state), RS_OK);
    free(text);
    state.clocks = (state_clocks){"another boot", 0, clock_read(CLOCK_REALTIME) - downtime_ns};
    text = state_file_encode(&state);
    const char *path = sandbox_write(box, "state", text);
    free(text);
    free(state.bytes);
    return process_server(box, WORDS("--config", "tests/golden/state-1.ini", "--state", path));
}

Test(crash, after_a_reboot_it_goes_by_the_wall_clock_or_pauses_and_says_so)
{
    sandbox *box = sandbox_open();
    endpoint server = start_after_reboot(box, 10 * RS_MINUTE);
    json_t *status = process_match_status(box, &server);
    cr_expect_str_eq(event_text(status, "state"), "running");
    cr_expect_eq(event_number(status, "remaining_us") / 60000000, 42);
    process_stop(server.process);

    server = start_after_reboot(box, -RS_HOUR);
    process_await_error(server.process, "paused");
    status = process_match_status(box, &server);
    cr_expect_str_eq(event_text(status, "state"), "paused");
    cr_expect_eq(event_number(status, "remaining_us") / 60000000, 52);
    process_stop(server.process);
}
