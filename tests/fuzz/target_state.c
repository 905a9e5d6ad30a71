/* An input is tried as a state file, and, since no mutation gets past that one's checksum, also as
 * the time since a save followed by the saved bytes. What restores must then run. */
#include "server/app/state_file.h"
#include "shared/nanos.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/venue.h"

#include <stdlib.h>
#include <string.h>

/* Gives every room one command, with a player looking on. */
static void play(venue *place, rs_command_type command, int64_t value)
{
    message hello = {.type = MSG_HELLO, .versions = OUR_VERSIONS, .hello.name = "Ada"};
    for (uint32_t peer = 0; peer < SCRIPT_PEERS - 1; peer++) {
        step next = {.kind = STEP_PACKET, .peer = peer};
        rs_packet packet;
        hello.hello.room[0] = "abc"[peer];
        EXPECT(message_encode(&hello, next.bytes, &packet));
        next.length = (uint32_t)packet.length;
        venue_step(place, &(step){.kind = STEP_CONNECT, .peer = peer});
        venue_step(place, &next);
        venue_step(place, &(step){STEP_COMMAND, peer, .detail = command, .value = value});
    }
    venue_step(place, &(step){.kind = STEP_WAIT, .value = 2 * RS_SECOND});
}

static void restore_and_play(const uint8_t *bytes, size_t length, int64_t elapsed_ns)
{
    venue place = venue_open(false);
    int64_t server_ns = 0;
    rs_result result =
        rs_authority_restore(place.authority, bytes, length, elapsed_ns, place.now_ns);
    rs_authority_server_time(place.authority, place.now_ns, &server_ns);
    /* Server time ends after 36 years, and from then on every call is rightly refused. */
    if (result != RS_OK || server_ns > MAX_SERVER_NS - RS_MINUTE) {
        rs_authority_destroy(place.authority);
        return;
    }
    uint64_t choices = (uint64_t)elapsed_ns;
    for (int i = 0; i < 3; i++, choices >>= 6) {
        play(&place, choices % 32, choices & 32 ? RS_MAX_LENGTH : -RS_MAX_LENGTH);
    }
    venue_close(&place);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    state_file file;
    if (state_file_decode((const char *)bytes, length, &file) == RS_OK) {
        state_clocks now = {.boot = "boot", .steady_ns = RS_HOUR, .wall_ns = RS_HOUR};
        restore_and_play(file.bytes, file.length, state_file_elapsed(&file.clocks, &now));
        free(file.bytes);
    }
    int64_t elapsed_ns = 0;
    wire head = wire_reader(bytes, length);
    wire_i64(&head, &elapsed_ns, INT64_MIN, INT64_MAX);
    if (!head.fault) {
        restore_and_play(bytes + head.used, length - head.used, elapsed_ns);
    }
    return 0;
}

void fuzz_make_seeds(void)
{
    venue place = venue_open(false);
    for (rs_command_type command = RS_COMMAND_START; command <= RS_COMMAND_REOPEN; command++) {
        play(&place, command, RS_MINUTE);
        uint8_t bytes[sizeof(int64_t) + VENUE_SAVE_SIZE] = {0};
        state_file file = {.clocks.boot = "boot", .bytes = bytes + sizeof(int64_t)};
        file.length = venue_save(&place, file.bytes);
        fuzz_seed(bytes, sizeof(int64_t) + file.length);
        char *text = state_file_encode(&file);
        EXPECT(text);
        fuzz_seed(text, strlen(text));
        free(text);
    }
    venue_close(&place);
}
