/* The command lines: help, versions, and one clear line for each mistake. */
#include "tests/support/process.h"

#include "shared/cli/args.h"

#include <stdlib.h>
#include <string.h>

TestSuite(usage, .timeout = TEST_TIMEOUT);

/* On loopback and a free port, in case a server starts that should not. */
#define SERVER(...) WORDS("roundsync-server", "--bind", "127.0.0.1", "--port", "0", __VA_ARGS__)

/* An empty label: the resolver refuses it without asking anyone. */
#define NO_SUCH_HOST "no..such"

static const char *const PROGRAMS[] = {"roundsync-server", "roundsync-client", "roundsync-ctl",
                                       "roundsync-lag", "roundsync-demo"};

static void expect_refusal(sandbox *box, const char *const *words, int status, const char *cause)
{
    child *run = process_run(box, words);
    const char *errors = child_errors(run);
    const char *newline = strchr(errors, '\n');
    cr_expect_eq(process_status(run), status, "status %d: %s", process_status(run), errors);
    cr_expect(strstr(errors, words[0]) == errors && strstr(errors, cause),
              "wanted '%s' from %s, not: %s", cause, words[0], errors);
    cr_expect(newline && !newline[1], "wanted one line, not: %s", errors);
    cr_expect_str_empty(child_output(run));
}

Test(usage, every_program_has_help_with_an_example)
{
    sandbox *box = sandbox_open();
    for (size_t i = 0; i < COUNT(PROGRAMS); i++) {
        child *run = process_run(box, WORDS(PROGRAMS[i], "--help"));
        cr_expect_eq(process_status(run), EXIT_SUCCESS);
        cr_expect_str_empty(child_errors(run));
        process_await_output(run, sandbox_format(box, "Usage: %s", PROGRAMS[i]));
        process_await_output(run, "Example");
    }
}

Test(usage, every_program_gives_its_version)
{
    sandbox *box = sandbox_open();
    for (size_t i = 0; i < COUNT(PROGRAMS); i++) {
        child *run = process_run(box, WORDS(PROGRAMS[i], "--version"));
        cr_expect_eq(process_status(run), EXIT_SUCCESS);
        cr_expect_str_eq(child_output(run),
                         sandbox_format(box, "%s %s\n", PROGRAMS[i], RS_VERSION));
    }
}

Test(usage, an_unknown_flag_is_named_and_stays_text)
{
    sandbox *box = sandbox_open();
    for (size_t i = 0; i < COUNT(PROGRAMS); i++) {
        expect_refusal(box, WORDS(PROGRAMS[i], "--fast\n%s\x1b"), EXIT_USAGE, "'--fast\\n%s\\x1b'");
    }
}

Test(usage, a_bad_duration_is_named)
{
    sandbox *box = sandbox_open();
    expect_refusal(box, SERVER("--round", "5 parsecs"), EXIT_USAGE, "bad duration '5 parsecs'");
    expect_refusal(box, SERVER("--break", "-5s"), EXIT_USAGE, "negative");
    expect_refusal(box, SERVER("--warmup", "10001h"), EXIT_USAGE, "limit");
    expect_refusal(box, WORDS("roundsync-client", "--exit-after", "1:5"), EXIT_USAGE, "'1:5'");
    expect_refusal(box, WORDS("roundsync-ctl", "add", "soon"), EXIT_USAGE, "'soon'");
}

Test(usage, a_bad_or_missing_value_is_named)
{
    sandbox *box = sandbox_open();
    expect_refusal(box, SERVER("--port", "65536"), EXIT_USAGE, "--port");
    expect_refusal(box, SERVER("--rounds"), EXIT_USAGE, "--rounds needs a value");
    expect_refusal(box, WORDS("roundsync-client", "--sync", "ntp"), EXIT_USAGE,
                   "best, mean, single");
    expect_refusal(box, WORDS("roundsync-client", "127.0.0.1:port"), EXIT_USAGE, "127.0.0.1:port");
    expect_refusal(box, WORDS("roundsync-lag", "--link", "pigeon"), EXIT_USAGE, "lan, wifi");
    expect_refusal(box, WORDS("roundsync-lag", "--to", NO_SUCH_HOST ":1"), EXIT_USAGE, "loopback");
}

Test(usage, a_port_in_use_is_refused_and_its_owner_carries_on)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, NULL);
    expect_refusal(box, SERVER("--port", server.port), EXIT_FAILURE, "in use");
    cr_expect_eq(process_status(process_ctl(box, &server, WORDS("status"))), EXIT_SUCCESS);
    process_stop(server.process);
}

Test(usage, a_name_that_does_not_resolve_is_named)
{
    sandbox *box = sandbox_open();
    expect_refusal(box, WORDS("roundsync-client", NO_SUCH_HOST), EXIT_FAILURE, NO_SUCH_HOST);
    expect_refusal(box, WORDS("roundsync-ctl", "--server", NO_SUCH_HOST, "status"), EXIT_FAILURE,
                   NO_SUCH_HOST);
}

Test(usage, a_bad_match_file_gets_file_line_and_cause)
{
    sandbox *box = sandbox_open();
    const char *bad = sandbox_write(box, "bad.ini", "[phase round]\nlenght = 5m\n");
    const char *missing = sandbox_path(box, "missing.ini");
    expect_refusal(box, SERVER("--config", bad), EXIT_USAGE, "bad.ini:2: unknown key 'lenght'");
    expect_refusal(box, SERVER("--check", "--config", bad), EXIT_USAGE, "bad.ini:2: ");
    expect_refusal(box, SERVER("--config", missing), EXIT_USAGE, "missing.ini: No such file");
}

Test(usage, check_prints_a_match_file_that_means_the_same)
{
    sandbox *box = sandbox_open();
    const char *typed = sandbox_write(box, "cup.ini", "[Phase Round]\r\n  LENGTH = 1,5m");
    child *first = process_run(box, SERVER("--check", "--config", typed));
    cr_expect_eq(process_status(first), EXIT_SUCCESS);
    process_await_output(first, "[phase round]\nlength = 1m30s\n");

    const char *printed = sandbox_write(box, "printed.ini", child_output(first));
    child *second = process_run(box, SERVER("--check", "--config", printed));
    cr_expect_str_eq(child_output(second), child_output(first));
}
