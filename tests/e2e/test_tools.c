/* roundsync-replay and roundsync-load, as a user runs them. */
#include "shared/cli/file.h"
#include "tests/support/process.h"

#include <stdlib.h>
#include <string.h>

TestSuite(tools, .timeout = TEST_TIMEOUT);

static child *replay(sandbox *box, const char *rows)
{
    child *tool = process_start(box, WORDS("roundsync-replay"), NULL);
    cr_assert(child_write(tool, rows));
    child_close_input(tool);
    process_status(tool);
    return tool;
}

Test(tools, a_recording_replays_to_the_true_time)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, NULL);
    const char *path = sandbox_path(box, "exchanges.csv");
    child *client = process_client(box, &server, WORDS("--record", path));
    int64_t local_us = event_number(process_event(client, "synced"), "local_us");
    process_stop(client);

    size_t length = 0;
    char *rows = file_read(path, 65536, &length);
    cr_assert(rows);
    child *tool = replay(box, sandbox_format(box, "%s%" PRId64 "000\r\n", rows, local_us));
    free(rows);
    char *rest = NULL;
    int64_t server_ns = strtoll(child_output(tool), &rest, 10);
    cr_assert_eq(*rest, ',', "%s", child_errors(tool));
    int64_t bound_ns = strtoll(rest + 1, NULL, 10);
    cr_expect_leq(imaxabs(server_ns - (local_us + server.offset_us) * 1000), bound_ns + 1000);
    cr_expect_lt(bound_ns, SECONDS(1));
}

Test(tools, replay_names_a_bad_row)
{
    sandbox *box = sandbox_open();
    child *tool = replay(box, "0,5,5,10\n1,2,x,4\n");
    cr_expect_eq(process_status(tool), 2);
    cr_expect(strstr(child_errors(tool), "line 2"), "%s", child_errors(tool));
    cr_expect_eq(process_status(replay(box, "7\n")), 2, "there is no estimate yet");
}

Test(tools, a_crowd_syncs_on_a_server_of_many_hosts_and_is_listed)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, WORDS("--max-clients", "1000"));
    child *load = process_start(
        box, WORDS("roundsync-load", server.address, "--clients", "200", "--for", "1m", "--json"),
        NULL);
    cr_expect_eq(event_number(process_event(load, "holding"), "joined"), 200);
    json_t *screens = json_object_get(process_match_status(box, &server), "screens");
    cr_expect_eq(json_array_size(screens), 200);
    process_stop(load);
    process_event(load, "totals");
    cr_expect_eq(event_number(process_event(load, NULL), "synced"), 200);
    process_stop(server.process);
}
