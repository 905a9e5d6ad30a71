/* guarded_client HOST:PORT: an rs_client with the first release's structs says that it is ready. */
#include "tests/release/guarded.h"

#include <threads.h>

static void await(rs_client *client, bool ready)
{
    GUARDED(rs_reading) reading = {.it.size = sizeof reading.it};
    GUARDED(rs_event) event = {.it.size = sizeof event.it};
    ARM(reading, ready);
    ARM(event, players);
    bool listed = false;
    while (!listed || reading.it.status != RS_STATUS_SYNCED || reading.it.ready != ready) {
        thrd_sleep(&(struct timespec){.tv_nsec = 10 * RS_MILLISECOND}, NULL);
        while (MUST(rs_client_next_event(client, &event.it)) == RS_OK) {
            listed |= event.it.type == RS_EVENT_ROSTER && event.it.ready_total == ready;
        }
        MUST(rs_client_read(client, rs_now(), &reading.it));
        CHECK(reading);
        CHECK(event);
    }
    print_reading("client", &reading.it);
}

int main(int argc, char **argv)
{
    GUARDED(rs_client_config) config = {0};
    config.it = (rs_client_config){
        .size = sizeof config.it, .name = "Ada", .server = argc > 1 ? argv[1] : NULL};
    ARM(config, user);
    rs_client *client = NULL;
    MUST(rs_client_create(&config.it, &client));
    await(client, false);

    GUARDED(rs_command) command = {{.size = sizeof command.it, .type = RS_COMMAND_READY}};
    ARM(command, text);
    MUST(rs_client_command(client, &command.it));
    await(client, true);
    rs_client_destroy(client);
    return 0;
}
