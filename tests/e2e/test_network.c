/* Finding the server, and telling a slow one from a new one. */
#include "tests/support/rogue.h"
#include "tests/support/witness.h"

#include <string.h>

TestSuite(network, .timeout = TEST_TIMEOUT);

/* All of 127.0.0.0/8 is this machine, and it answers from 127.0.0.1. */
Test(network, a_server_on_all_addresses_can_be_dialled_at_its_second)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, WORDS("--bind", "0.0.0.0", "--max-clients", "1000"));
    snprintf(server.address, sizeof server.address, "127.0.1.1:%s", server.port);
    child *client = process_client(box, &server, NULL);
    process_command(box, &server, WORDS("message", "found"));
    process_event_with(client, "message", "text", "found");
}

Test(network, a_screen_that_boots_before_its_network_waits_and_says_why)
{
    sandbox *box = fault_sandbox();
    endpoint server = process_server(box, NULL);
    snprintf(server.address, sizeof server.address, "timer.test:%s", server.port);
    setenv("LD_PRELOAD", fault_built(box, "late_network.so"), 1);
    setenv("NETWORK_IS_UP", sandbox_path(box, "up"), 1);
    child *client = process_client(box, &server, NULL);
    process_await_error(client, "cannot be looked up yet");
    cr_expect_eq(process_status(process_ctl(box, &server, WORDS("status"))), 1);

    sandbox_write(box, "up", "");
    process_event(client, "synced");
    process_stop(client);
}

/* A crowd that a busy machine can carry. The load benchmark does the same with 20,000. */
Test(network, a_stopped_server_keeps_its_crowd_and_takes_a_command_as_it_continues)
{
    sandbox *box = fault_sandbox();
    endpoint server = process_server(box, WORDS("--max-clients", "600", "--round", "1h"));
    child *load = process_start(
        box, WORDS("roundsync-load", server.address, "--json", "--clients", "600", "--for", "1m"),
        NULL);
    process_event(load, "holding");
    child_signal(server.process, SIGSTOP);
    process_sleep(SECONDS(3));
    child_signal(server.process, SIGCONT);
    process_command(box, &server, WORDS("pause"));
    process_stop(load);
    process_event(load, "totals");
    cr_expect_leq(event_number(process_event(load, NULL), "dropped"), 300);
}

/* As enet_peer_disconnect does it. Nothing else wakes the server. */
Test(network, a_farewell_that_wants_an_acknowledgement_frees_the_seat_at_once)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, NULL);
    rogue peer = rogue_join(&server);
    for (int64_t end_ns = rs_now() + MS(300); rs_now() < end_ns;) {
        rogue_listen(&peer);
    }
    uint8_t farewell = ENET_PROTOCOL_COMMAND_DISCONNECT | ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE;
    rogue_send_command(&peer, (ENetProtocol){.header = {farewell, UINT8_MAX}}, "", 0);
    process_event(server.process, "leave");
    process_stop(server.process);
    cr_expect_eq(witness_count(server.process, "dropped"), 0);
}

Test(network, a_restarted_server_disowns_an_old_peer_but_not_without_limit)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, WORDS("--max-clients", "1"));
    rogue peer = rogue_join(&server);
    child_signal(server.process, SIGKILL);
    process_status(server.process);
    server = process_server(box, WORDS("--max-clients", "1", "--port", server.port));
    int64_t began_ns = rs_now();
    int64_t answers = 0;
    for (int batch = 0; batch < 20; batch++) {
        for (int i = 0; i < 50; i++) {
            rogue_say(&peer, (message){.type = MSG_TIME_REQUEST});
        }
        for (; rogue_listen(&peer); answers++) {
        }
    }
    rogue_await_disconnect(&peer);
    cr_expect_leq(answers, 501 + (rs_now() - began_ns) / MS(2));
}
