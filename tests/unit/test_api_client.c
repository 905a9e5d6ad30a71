/* Misuse of rs_client, which has a thread and a socket of its own, gets its named error. */
#include "client/tools/lag/udp.h"
#include "tests/support/misuse.h"

#include <stdio.h>
#include <unistd.h>

TestSuite(api_client, .timeout = TEST_TIMEOUT);

/* Its server is a socket that never answers. */
Test(api_client, threaded_client)
{
    int silent = udp_open(0);
    cr_assert_geq(silent, 0);
    char server[24];
    snprintf(server, sizeof server, "127.0.0.1:%d", udp_port(silent));
    rs_client *it = NULL;
    cr_assert_eq(rs_client_create(SIZED(rs_client_config, .server = server), &it), RS_OK);

    rs_reading reading = {.size = sizeof reading};
    int64_t time_ns = 7;
    GIVES(RS_ERR_NULL, rs_client_read(it, rs_now(), NULL));
    GIVES(RS_ERR_SIZE, rs_client_read(it, rs_now(), OVERSIZED(rs_reading)));
    GIVES(RS_ERR_RANGE, rs_client_read(it, -1, &reading));
    GIVES(RS_ERR_NULL, rs_client_server_time(it, rs_now(), NULL));
    GIVES(RS_ERR_RANGE, rs_client_server_time(it, TOO_LATE, &time_ns));
    GIVES(RS_ERR_UNSYNCED, rs_client_server_time(it, rs_now(), &time_ns));
    GIVES(RS_ERR_NULL, rs_client_local_time(it, 0, NULL));
    GIVES(RS_ERR_RANGE, rs_client_local_time(it, INT64_MAX, &time_ns));
    GIVES(RS_ERR_UNSYNCED, rs_client_local_time(it, 0, &time_ns));
    GIVES(RS_ERR_NULL, rs_client_next_event(it, NULL));
    GIVES(RS_ERR_SIZE, rs_client_next_event(it, OVERSIZED(rs_event)));
    GIVES(RS_ERR_NULL, rs_client_command(it, NULL));
    GIVES(RS_ERR_SIZE, rs_client_command(it, OVERSIZED(rs_command)));
    GIVES(RS_ERR_RANGE, rs_client_command(it, SIZED(rs_command, .type = 0)));
    GIVES(RS_ERR_KEY, rs_client_command(it, SIZED(rs_command, .type = RS_COMMAND_PAUSE)));
    GIVES(RS_ERR_UNSYNCED, rs_client_command(it, SIZED(rs_command, .type = RS_COMMAND_BUZZ)));

    GIVES(RS_NONE, rs_client_next_event(it, SIZED(rs_event, .peer = 0)));
    GIVES(RS_OK, rs_client_read(it, rs_now(), &reading));
    cr_expect(reading.status == RS_STATUS_CONNECTING && time_ns == 7);
    rs_client_destroy(it);
    close(silent);
}
