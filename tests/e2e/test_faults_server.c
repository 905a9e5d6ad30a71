/* A server that is full, has a rival for its port, or cannot write its log. */
#include "tests/support/witness.h"

#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <unistd.h>

TestSuite(faults_server, .timeout = TEST_TIMEOUT);

static void expect_failure(child *process, const char *cause)
{
    cr_expect_eq(process_status(process), 1);
    const char *errors = child_errors(process);
    cr_assert(strstr(errors, cause), "wanted '%s' in: %s", cause, errors);
    cr_expect_str_eq(strchr(errors, '\n'), "\n", "more than one line: %s", errors);
}

Test(faults_server, a_full_one_says_so_and_still_lets_its_operator_in)
{
    witness scene = witness_begin(WORDS("--max-clients", "1"));
    int64_t began_ns = rs_now();
    expect_failure(process_client(scene.box, &scene.server, NULL), rs_strerror(RS_ERR_FULL));
    cr_log_info("full: told after %" PRId64 " ms", (rs_now() - began_ns) / MS(1));
    cr_expect_eq(witness_count(scene.server.process, "join"), 1);

    child *ctl = process_ctl(scene.box, &scene.server, WORDS("message", "still here"));
    cr_expect_eq(process_status(ctl), 0, "%s", child_errors(ctl));
    process_event_with(scene.client, "message", "text", "still here");
    witness_end(&scene);
}

/* A large server shares its port among its own sockets, and must not share it with a rival. */
static void expect_rivals_refused(const char *max_clients)
{
    static const char *const RIVALS[] = {"256", "2000"};
    witness scene = witness_begin(WORDS("--max-clients", max_clients));
    for (size_t i = 0; i < COUNT(RIVALS); i++) {
        child *rival =
            process_run(scene.box, WORDS("roundsync-server", "--bind", "127.0.0.1", "--port",
                                         scene.server.port, "--max-clients", RIVALS[i]));
        expect_failure(
            rival, sandbox_format(scene.box, "port %s: Address already in use", scene.server.port));
    }
    witness_end(&scene);
}

Test(faults_server, a_second_one_on_the_port_is_refused)
{
    expect_rivals_refused("256");
}

Test(faults_server, a_second_one_on_a_large_one_s_port_is_refused)
{
    expect_rivals_refused("2000");
}

/* ---- Output that goes nowhere -------------------------------------------------------------- */

static int full_pipe(void)
{
    static const char PAGE[PIPE_BUF] = "";
    int ends[2];
    cr_assert_eq(pipe2(ends, O_NONBLOCK), 0);
    while (write(ends[1], PAGE, sizeof PAGE) > 0) {
    }
    fcntl(ends[1], F_SETFL, 0);
    return ends[1];
}

static int broken_pipe(void)
{
    int ends[2];
    cr_assert_eq(pipe(ends), 0);
    close(ends[0]);
    return ends[1];
}

/* Runs a server with `output` as its stdout, and `tail` after its command in a shell. It cannot
 * tell its port or its clock, so it takes both over from one that could. */
static void expect_time_replies(int output, const char *tail)
{
    sandbox *box = fault_sandbox();
    const char *match = sandbox_write(box, "main.ini", "[phase round]\nlength = 50ms\n");
    const char *state = sandbox_path(box, "state");
    endpoint server = process_server(box, WORDS("--config", match, "--state", state));
    process_stop(server.process);
    server.process =
        process_start(box,
                      WORDS("sh", "-c", sandbox_format(box, "exec \"$@\" %s", tail), "sh",
                            fault_built(box, "roundsync-server"), "--bind", "127.0.0.1", "--port",
                            server.port, "--config", match, "--state", state),
                      &(child_options){.output = output});

    child *client = process_client(box, &server, NULL);
    process_event(client, "tick");
    cr_expect_eq(process_status(process_ctl(box, &server, WORDS("pause"))), 0);
    witness_await_sample(client);
    process_stop(client);
    process_stop(server.process);
    witness_expect_unharmed(client, &server);
}

Test(faults_server, a_blocked_stdout_stalls_nothing)
{
    expect_time_replies(full_pipe(), "--json");
}

Test(faults_server, a_blocked_stderr_stalls_nothing)
{
    expect_time_replies(full_pipe(), "2>&1");
}

Test(faults_server, a_stdout_that_nobody_reads_any_more_stalls_nothing)
{
    expect_time_replies(broken_pipe(), "--json");
}

Test(faults_server, a_stderr_that_nobody_reads_any_more_stalls_nothing)
{
    expect_time_replies(broken_pipe(), "2>&1");
}

Test(faults_server, closed_descriptors_stall_nothing)
{
    expect_time_replies(0, "--json <&- >&- 2>&-");
}
