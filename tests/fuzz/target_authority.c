/* Any packets, commands and waits, in any order, into a live authority. */
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/venue.h"
#include "tests/support/extreme.h"

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    wire script = wire_reader(bytes, length);
    venue place = venue_open(wire_byte(&script, 0, UINT8_MAX) % 2);
    for (step next = {0}; script_step(&script, &next);) {
        venue_step(&place, &next);
    }
    venue_close(&place);
    return 0;
}

static void add_player(wire *script, uint32_t peer, char room, rng *random)
{
    static const message_type SAID[] = {MSG_TIME_REQUEST, MSG_ECHO,    MSG_READY,
                                        MSG_BUZZ,         MSG_COMMAND, MSG_LIST_REQUEST,
                                        MSG_ROOMS_REQUEST};
    message hello = extreme_message(MSG_HELLO, random);
    hello.hello.room[0] = room;
    script_add(script, STEP_CONNECT, peer, 0, 0);
    script_add_message(script, peer, hello);
    script_add(script, STEP_WAIT, 0, 0, 2 * RS_SECOND);
    for (size_t i = 0; i < sizeof SAID / sizeof SAID[0]; i++) {
        script_add_message(script, peer, extreme_message(SAID[i], random));
    }
    script_add(script, STEP_ANSWER, 0, 0, 0);
}

void fuzz_make_seeds(void)
{
    rng random = {1};
    for (uint32_t i = 0; i <= RS_COMMAND_RELOAD; i++) {
        uint8_t bytes[4096];
        wire script = wire_writer(bytes, sizeof bytes);
        wire_byte(&script, i % 2, 1);
        add_player(&script, 0, "abc"[i % 3], &random);
        add_player(&script, 1, "abc"[i % 3], &random);
        script_add(&script, STEP_COMMAND, i % 3, i, RS_MINUTE);
        script_add(&script, STEP_WAIT, 0, 0, 2 * RS_SECOND);
        script_add(&script, STEP_EDIT, i % 3, i, i);
        script_add(&script, STEP_ANSWER, 0, 0, 0);
        script_add(&script, STEP_COMMAND, i % 3, RS_COMMAND_UNDO, 0);
        fuzz_seed(bytes, script.used);
    }
}
