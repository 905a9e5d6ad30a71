/* Each tests/golden/state-N.json was written in format N. Every later release must open it. */
#include "server/app/state_file.h"
#include "server/match/match_file.h"
#include "shared/cli/file.h"
#include "shared/protocol.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

TestSuite(state_file, .timeout = TEST_TIMEOUT);

#define STATE_1 "tests/golden/state-1.json"
#define MATCH_1 "tests/golden/state-1.ini"
#define STATE_2 "tests/golden/state-2.json"
#define MATCH_2 "tests/golden/state-2.ini"

#define GOLDEN_REMAINING_NS INT64_C(3178576331314)

static char *text_of(const char *path, size_t *length)
{
    char *text = file_read(path, 65536, length);
    cr_assert(text, "run the tests from the top folder");
    return text;
}

static state_file state_in(const char *path)
{
    size_t length = 0;
    char *text = text_of(path, &length);
    state_file state;
    cr_assert_eq(state_file_decode(text, length, &state), RS_OK);
    free(text);
    return state;
}

static rs_authority *match_in(const char *path, void (*edit)(match_file *))
{
    problem why;
    match_file *file = match_file_load(path, &why);
    cr_assert(file, "%s", why.text);
    if (edit) {
        edit(file);
    }
    rs_authority *server = NULL;
    rs_authority_create(&(rs_authority_config){.size = sizeof(rs_authority_config)}, 0, &server);
    cr_assert_eq(rs_authority_add_room(server, &file->match), RS_OK);
    match_file_free(file);
    return server;
}

static rs_reading read_at(const rs_authority *server, int64_t local_ns)
{
    rs_reading reading = {.size = sizeof reading};
    cr_assert_eq(rs_authority_read(server, NULL, local_ns, &reading), RS_OK);
    return reading;
}

/* The message of that type which a newcomer is sent. */
static message told_to_newcomer(rs_authority *server, message_type type)
{
    message said = {.type = MSG_HELLO, .versions = OUR_VERSIONS, .hello.name = "Ada"};
    uint8_t buffer[RS_MAX_PACKET];
    char reason[RS_TEXT_SIZE];
    rs_packet packet;
    message_encode(&said, buffer, &packet);
    rs_authority_connect(server, 0, 0);
    rs_authority_receive(server, 0, buffer, packet.length, 0);
    while (said.type != type) {
        cr_assert_eq(rs_authority_next_packet(server, 0, &packet), RS_OK);
        message_decode(&said, packet.bytes, packet.length, reason);
    }
    return said;
}

Test(state_file, format_1_opens_whole)
{
    state_file state = state_in(STATE_1);
    rs_authority *server = match_in(MATCH_1, NULL);
    cr_assert_eq(rs_authority_restore(server, state.bytes, state.length, RS_MINUTE, 0), RS_OK);
    rs_reading reading = read_at(server, 0);
    cr_expect_str_eq(reading.phase, "round");
    cr_expect(reading.round == 2 && reading.state == RS_STATE_RUNNING);
    cr_expect_eq(reading.length_ns, 53 * RS_MINUTE);
    cr_expect_eq(reading.remaining_ns, GOLDEN_REMAINING_NS - RS_MINUTE);
    message said = told_to_newcomer(server, MSG_NOTICE);
    cr_expect_str_eq(said.notice.text, "Финал");
    said = told_to_newcomer(server, MSG_RANKING);
    cr_expect_str_eq(said.list.players[0].name, "결승전");
    rs_authority_destroy(server);
    free(state.bytes);
}

static rs_reading after_undo(rs_authority *server, int64_t now_ns)
{
    rs_command undo = {.size = sizeof undo, .type = RS_COMMAND_UNDO};
    cr_assert_eq(rs_authority_command(server, NULL, &undo, now_ns), RS_OK);
    return read_at(server, now_ns + SECONDS(1));
}

/* It was given `rounds 4`, `goto 2`, a press by Ada, `reopen`, another press, a message and
 * `pause 2h`, and is in doubt. */
Test(state_file, format_2_opens_whole)
{
    state_file state = state_in(STATE_2);
    rs_authority *server = match_in(MATCH_2, NULL);
    for (size_t length = 0; length < state.length; length++) {
        cr_expect_eq(rs_authority_restore(server, state.bytes, length, 0, 0), RS_ERR_CORRUPT);
    }
    cr_assert_eq(rs_authority_restore(server, state.bytes, state.length, RS_HOUR, 0), RS_OK);
    rs_reading reading = read_at(server, 0);
    cr_expect(reading.round == 2 && reading.rounds == 4 && reading.colour == RS_COLOUR(0x1e90ff));
    cr_expect(strcmp(reading.display, "49:55") == 0 && reading.timeout_ns / RS_MINUTE == 60);
    cr_expect_eq(reading.doubt_ns, -20 * RS_MINUTE);
    cr_expect(told_to_newcomer(server, MSG_STANDING).standing.barred);
    message said = told_to_newcomer(server, MSG_NOTICE);
    cr_expect_str_eq(said.notice.text, "Финал");
    said = told_to_newcomer(server, MSG_RANKING);
    cr_expect_str_eq(said.list.players[0].name, "결승전");
    cr_expect_eq(after_undo(server, 0).undo, RS_COMMAND_REOPEN);
    cr_expect_eq(after_undo(server, SECONDS(1)).undo, RS_COMMAND_GOTO);
    cr_expect_eq(after_undo(server, SECONDS(2)).undo, RS_COMMAND_ROUNDS);
    cr_expect_eq(after_undo(server, SECONDS(3)).rounds, 3);
    rs_authority_destroy(server);
    free(state.bytes);
}

/* Answers each request to save, into `bytes`. Returns the last one's length, or 0. */
static size_t save_if_asked(rs_authority *server, uint8_t *bytes, size_t capacity)
{
    size_t length = 0;
    for (rs_event event = {.size = sizeof event};
         rs_authority_next_event(server, 0, &event) == RS_OK;) {
        if (event.type == RS_EVENT_SAVE) {
            cr_assert_eq(rs_authority_save(server, 0, bytes, capacity, &length), RS_OK);
            rs_authority_saved(server, NULL, 0);
        }
    }
    return length;
}

Test(state_file, a_doubt_and_its_withdrawal_are_each_saved)
{
    problem why;
    match_file *file = match_file_load(MATCH_2, &why);
    rs_authority *server = NULL;
    rs_authority_config config = {.size = sizeof config, .durable = true};
    rs_authority_create(&config, 0, &server);
    cr_assert_eq(rs_authority_add_room(server, &file->match), RS_OK);
    uint8_t bytes[4096];
    save_if_asked(server, bytes, sizeof bytes);
    for (int64_t doubt_ns = RS_MINUTE; doubt_ns >= 0; doubt_ns -= RS_MINUTE) {
        rs_authority_doubt(server, NULL, doubt_ns);
        size_t length = save_if_asked(server, bytes, sizeof bytes);
        rs_authority *restarted = match_in(MATCH_2, NULL);
        cr_assert_eq(rs_authority_restore(restarted, bytes, length, 0, 0), RS_OK);
        cr_expect_eq(read_at(restarted, 0).doubt_ns, doubt_ns);
        rs_authority_destroy(restarted);
    }
    rs_authority_destroy(server);
    match_file_free(file);
}

Test(state_file, with_the_time_unknown_it_comes_back_paused)
{
    state_file state = state_in(STATE_1);
    rs_authority *server = match_in(MATCH_1, NULL);
    cr_assert_eq(rs_authority_restore(server, state.bytes, state.length, -1, 0), RS_OK);
    rs_reading reading = read_at(server, RS_HOUR);
    cr_expect(reading.state == RS_STATE_PAUSED && reading.remaining_ns == GOLDEN_REMAINING_NS);
    cr_expect_eq(reading.rewinds, 2, "one for the time that was added, one for going back");
    rs_authority_destroy(server);
    free(state.bytes);
}

static void lengthen(match_file *file)
{
    file->phases[1].length_ns++;
}

static void rename_room(match_file *file)
{
    file->match.room = "other";
}

static void relabel(match_file *file)
{
    file->phases[1].label = "Mended";
}

static rs_result restore_into(void (*edit)(match_file *), const state_file *state)
{
    rs_authority *server = match_in(MATCH_1, edit);
    rs_result result = rs_authority_restore(server, state->bytes, state->length, 0, 0);
    cr_expect_eq(read_at(server, 0).state == RS_STATE_WAITING, result != RS_OK);
    rs_authority_destroy(server);
    return result;
}

Test(state_file, other_cut_or_newer_bytes_change_nothing)
{
    state_file state = state_in(STATE_1);
    cr_expect_eq(restore_into(lengthen, &state), RS_OK);
    cr_expect_eq(restore_into(rename_room, &state), RS_ERR_OTHER_MATCH);
    cr_expect_eq(restore_into(relabel, &state), RS_OK);
    for (state_file cut = state; cut.length-- > 0;) {
        cr_expect_eq(restore_into(NULL, &cut), RS_ERR_CORRUPT);
    }
    state.bytes[5] = 3;
    cr_expect_eq(restore_into(NULL, &state), RS_ERR_NEWER);
    free(state.bytes);
}

Test(state_file, any_changed_character_is_noticed)
{
    size_t length = 0;
    char *text = text_of(STATE_1, &length);
    state_file state;
    for (size_t i = 0; i < length; i++) {
        text[i] ^= 1;
        cr_expect_eq(state_file_decode(text, length, &state), RS_ERR_CORRUPT, "at %zu", i);
        text[i] ^= 1;
    }
    strstr(text, "\"format\": 1")[strlen("\"format\": ")] = '2';
    cr_expect_eq(state_file_decode(text, length, &state), RS_ERR_NEWER);
    free(text);
}

Test(state_file, the_wall_clock_counts_only_after_a_reboot_and_only_if_plausible)
{
    const int64_t day_ns = 24 * RS_HOUR;
    state_clocks saved = {"one", 100, day_ns};
    cr_expect_eq(state_file_elapsed(&saved, &(state_clocks){"one", 130, 0}), 30);
    cr_expect_eq(state_file_elapsed(&saved, &(state_clocks){"two", 130, day_ns + 50}), 50);
    cr_expect_lt(state_file_elapsed(&saved, &(state_clocks){"two", 130, day_ns - 1}), 0);
    cr_expect_lt(state_file_elapsed(&saved, &(state_clocks){"two", 130, 9 * day_ns}), 0);
}
