/* The authority, spoken to message by message, as no honest client would. */
#include "shared/command.h"
#include "shared/hash.h"
#include "shared/protocol.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

TestSuite(authority, .timeout = TEST_TIMEOUT);

#define EPOCH 77
#define PEERS 40

typedef struct {
    rs_authority *server;
    int64_t now_ns;
    message last[PEERS][MSG_ROOMS + 1]; /* the latest of each type that each peer was sent */
} desk;

static void toy_sign(void *key, const uint8_t *bytes, size_t length, uint8_t *signature)
{
    uint64_t hash = hash_text(HASH_START, key);
    for (size_t i = 0; i < length; i++) {
        hash = hash_byte(hash, bytes[i]);
    }
    memset(signature, 0, RS_SIGNATURE_SIZE);
    memcpy(signature + RS_SIGNATURE_SIZE - sizeof hash, &hash, sizeof hash);
}

static void add_room(const desk *self, const char *name)
{
    rs_phase only = {"round", .length_ns = RS_HOUR};
    rs_match match = {sizeof match, name, .phases = &only, .phase_count = 1,
                      .phase_size = sizeof only};
    cr_assert_eq(rs_authority_add_room(self->server, &match), RS_OK);
}

static desk *open_desk(rs_authority_config config)
{
    desk *self = calloc(1, sizeof *self);
    config.size = sizeof config;
    config.max_peers = PEERS;
    config.epoch = EPOCH;
    config.sign = toy_sign;
    config.key = "right";
    cr_assert_eq(rs_authority_create(&config, 0, &self->server), RS_OK);
    add_room(self, "main");
    return self;
}

static void close_desk(desk *self)
{
    rs_authority_destroy(self->server);
    free(self);
}

static void wait_for(desk *self, int64_t duration_ns)
{
    self->now_ns += duration_ns;
    rs_packet packet = {.size = sizeof packet};
    while (rs_authority_next_packet(self->server, self->now_ns, &packet) == RS_OK) {
        message in;
        char reason[RS_TEXT_SIZE];
        cr_assert_eq(message_decode(&in, packet.bytes, packet.length, reason), RS_OK);
        cr_assert_eq(packet.close, in.type == MSG_REFUSAL);
        self->last[packet.peer][in.type] = in;
    }
}

static rs_result say(desk *self, uint32_t peer, message out)
{
    uint8_t buffer[RS_MAX_PACKET];
    rs_packet packet;
    cr_assert(message_encode(&out, buffer, &packet));
    rs_result result =
        rs_authority_receive(self->server, peer, buffer, packet.length, self->now_ns);
    wait_for(self, 0);
    return result;
}

static void connect_peer(desk *self, uint32_t peer)
{
    memset(self->last[peer], 0, sizeof self->last[peer]);
    cr_assert_eq(rs_authority_connect(self->server, peer, self->now_ns), RS_OK);
    wait_for(self, 0);
}

static rs_result join(desk *self, uint32_t peer, msg_hello hello)
{
    connect_peer(self, peer);
    return say(self, peer, (message){MSG_HELLO, OUR_VERSIONS, .hello = hello});
}

/* From client 5: one more minute. */
static message signed_add(const desk *self, uint32_t peer, uint64_t sequence, char *key)
{
    message out = {MSG_COMMAND, .command = {sequence, RS_COMMAND_ADD, RS_MINUTE}};
    signing_context context = {self->last[peer][MSG_GREETING].greeting, 5, "main", false};
    command_sign(&out.command, context, toy_sign, key, out.command.signature);
    return out;
}

static rs_result answer_to(desk *self, uint32_t peer, message command)
{
    self->last[peer][MSG_ANSWER].outcome.result = RS_NONE;
    cr_assert_eq(say(self, peer, command), RS_OK);
    return self->last[peer][MSG_ANSWER].outcome.result;
}

static int64_t minutes_added(const desk *self)
{
    rs_reading reading = {.size = sizeof reading};
    rs_authority_read(self->server, NULL, self->now_ns + SECONDS(5), &reading);
    return (reading.length_ns - RS_HOUR) / RS_MINUTE;
}

Test(authority, a_command_needs_the_key_and_cannot_be_altered_or_played_again)
{
    desk *d = open_desk((rs_authority_config){0});
    add_room(d, "other");
    join(d, 0, (msg_hello){.client_id = 5});
    cr_expect_eq(answer_to(d, 0, signed_add(d, 0, 1, "wrong")), RS_ERR_KEY);
    message recorded = signed_add(d, 0, 1, "right");
    message altered = recorded;
    altered.command.value++;
    cr_expect_eq(answer_to(d, 0, altered), RS_ERR_KEY);
    cr_expect_eq(answer_to(d, 0, recorded), RS_OK);
    cr_expect_eq(answer_to(d, 0, recorded), RS_ERR_KEY);
    join(d, 0, (msg_hello){.client_id = 5});
    cr_expect_eq(answer_to(d, 0, recorded), RS_ERR_KEY, "played again on a new connection");
    cr_expect_eq(answer_to(d, 0, signed_add(d, 0, 1, "right")), RS_OK, "sent again by its owner");
    join(d, 1, (msg_hello){.client_id = 5, .room = "other"});
    cr_expect_eq(answer_to(d, 1, signed_add(d, 1, 2, "right")), RS_ERR_KEY,
                 "meant for another room");
    cr_expect_eq(minutes_added(d), 1);
    close_desk(d);
}

Test(authority, a_command_applies_once_however_many_others_come_before_it_is_sent_again)
{
    desk *d = open_desk((rs_authority_config){0});
    join(d, 0, (msg_hello){.client_id = 5});
    cr_expect_eq(answer_to(d, 0, signed_add(d, 0, 1, "right")), RS_OK);
    for (uint64_t other = 2; other < 1002; other++) {
        wait_for(d, MS(2));
        join(d, 1, (msg_hello){.client_id = 5});
        answer_to(d, 1, signed_add(d, 1, other, "right"));
    }
    join(d, 0, (msg_hello){.client_id = 5});
    cr_expect_eq(answer_to(d, 0, signed_add(d, 0, 1, "right")), RS_OK);
    cr_expect_eq(minutes_added(d), 1001);
    close_desk(d);
}

static void finish_save(desk *self, const char *failure)
{
    rs_event event = {.size = sizeof event};
    while (event.type != RS_EVENT_SAVE) {
        cr_assert_eq(rs_authority_next_event(self->server, self->now_ns, &event), RS_OK);
    }
    cr_assert_eq(rs_authority_saved(self->server, failure, self->now_ns), RS_OK);
    wait_for(self, 0);
}

Test(authority, a_durable_command_is_neither_shown_nor_answered_until_it_is_stored)
{
    desk *d = open_desk((rs_authority_config){.durable = true});
    finish_save(d, NULL);
    join(d, 0, (msg_hello){.client_id = 5});
    const msg_outcome *answer = &d->last[0][MSG_ANSWER].outcome;
    cr_expect_eq(answer_to(d, 0, signed_add(d, 0, 1, "right")), RS_NONE);
    say(d, 0, (message){MSG_TIME_REQUEST, .time.id = 9});
    cr_expect_eq(d->last[0][MSG_TIME_REPLY].time.id, 9, "time is still told");
    finish_save(d, "disk full");
    cr_expect(answer->result == RS_ERR_SAVE && strcmp(answer->text, "disk full") == 0);
    cr_expect_eq(answer_to(d, 0, signed_add(d, 0, 2, "right")), RS_NONE);
    cr_expect_eq(minutes_added(d), 0);
    finish_save(d, NULL);
    cr_expect(answer->result == RS_OK && minutes_added(d) == 1);
    close_desk(d);
}

static void expect_refusal(const desk *self, uint32_t peer, rs_result result, const char *words)
{
    const msg_outcome *refusal = &self->last[peer][MSG_REFUSAL].outcome;
    cr_expect(refusal->result == result && strstr(refusal->text, words), "peer %u: %d, %s", peer,
              refusal->result, refusal->text);
}

Test(authority, a_newcomer_is_told_why_it_is_refused)
{
    desk *d = open_desk((rs_authority_config){.max_clients = 1});
    add_room(d, "決勝");
    join(d, 0, (msg_hello){.room = "mian"});
    expect_refusal(d, 0, RS_ERR_ROOM, "'mian'; the rooms are: main, 決勝");
    connect_peer(d, 1);
    say(d, 1, (message){MSG_HELLO, .versions = {3, 3}});
    expect_refusal(d, 1, RS_ERR_VERSION, "the client speaks 3 to 3, and the server 1 to 2");
    connect_peer(d, 2);
    say(d, 2, (message){MSG_READY, .ready = true});
    expect_refusal(d, 2, RS_ERR_MALFORMED, "unexpected message of type 13");

    cr_expect_eq(join(d, 3, (msg_hello){.client_id = 1}), RS_OK);
    cr_expect_eq(join(d, 4, (msg_hello){.client_id = 2}), RS_ERR_FULL);
    cr_expect_eq(join(d, 5, (msg_hello){.role = RS_ROLE_CONTROLLER}), RS_OK);
    cr_expect_eq(join(d, 6, (msg_hello){.client_id = 1, .last_epoch = EPOCH}), RS_OK);
    expect_refusal(d, 3, RS_ERR_REPLACED, "connected again");
    close_desk(d);
}

Test(authority, the_silent_and_the_noisy_are_dropped_and_nobody_else)
{
    desk *d = open_desk((rs_authority_config){0});
    const message request = {.type = MSG_TIME_REQUEST};
    connect_peer(d, 0);
    join(d, 1, (msg_hello){0});
    join(d, 2, (msg_hello){0});
    join(d, 3, (msg_hello){0});
    int allowed = 0;
    while (allowed < 1000 && say(d, 2, request) == RS_OK) {
        allowed++;
    }
    cr_expect_eq(allowed, 99);
    for (int second = 1; second <= 12; second++) {
        wait_for(d, SECONDS(1));
        cr_expect_eq(say(d, 0, request) == RS_OK, second < 5);
        cr_expect_eq(d->last[1][MSG_REFUSAL].type == 0, second < 11);
        cr_expect_eq(say(d, 3, request), RS_OK);
    }
    expect_refusal(d, 0, RS_ERR_TIMEOUT, "no hello");
    expect_refusal(d, 1, RS_ERR_TIMEOUT, "silent");
    expect_refusal(d, 2, RS_ERR_TOO_FAST, "too many");
    close_desk(d);
}

Test(authority, the_list_of_screens_comes_in_pages)
{
    desk *d = open_desk((rs_authority_config){0});
    for (uint32_t peer = 0; peer < 35; peer++) {
        join(d, peer, (msg_hello){peer, .role = peer ? RS_ROLE_PLAYER : RS_ROLE_CONTROLLER});
    }
    const player_list *page = &d->last[0][MSG_LIST].list;
    uint32_t listed = 0;
    do {
        cr_assert_eq(say(d, 0, (message){MSG_LIST_REQUEST, .cursor = page->cursor}), RS_OK);
        listed += page->count;
    } while (page->cursor);
    cr_expect(listed == 34 && page->screens == 34);
    cr_expect_str_eq(page->players[page->count - 1].name, "screen 0034");
    close_desk(d);
}

static bool in_time(const desk *self, int64_t stamp_ns, int64_t arrived_ns)
{
    rs_verdict verdict = {.size = sizeof verdict};
    cr_assert_eq(rs_authority_judge(self->server, 0, "play", stamp_ns, arrived_ns, &verdict),
                 RS_OK);
    return verdict.in_time;
}

Test(authority, an_input_is_judged_by_its_stamp_as_far_as_the_delay_allows)
{
    desk *d = open_desk((rs_authority_config){0});
    rs_phase phases[] = {{"play", .length_ns = SECONDS(5)}, {"scores", .length_ns = SECONDS(5)}};
    rs_match match = {sizeof match, "game", .phases = phases, .phase_count = 2,
                      .phase_size = sizeof(rs_phase)};
    cr_assert_eq(rs_authority_add_room(d->server, &match), RS_OK);
    join(d, 0, (msg_hello){.room = "game"});
    say(d, 0, (message){MSG_TIME_REQUEST, .time.id = 1});
    wait_for(d, MS(100));
    say(d, 0, (message){MSG_ECHO, .time.id = 1});

    cr_expect(in_time(d, SECONDS(5) - 1, MS(5249)));
    cr_expect_not(in_time(d, SECONDS(5), MS(5050)), "zero belongs to the next phase");
    cr_expect_not(in_time(d, SECONDS(1), MS(5250)), "two round trips and 50 ms have passed");
    cr_expect_not(in_time(d, SECONDS(11), SECONDS(9)), "a stamp cannot be after its arrival");
    close_desk(d);
}

Test(authority, an_operator_whose_reload_closes_its_room_is_answered_first)
{
    desk *d = open_desk((rs_authority_config){.reloads = true});
    join(d, 0, (msg_hello){.client_id = 5, .role = RS_ROLE_CONTROLLER});
    message reload = {MSG_COMMAND, .command = {7, RS_COMMAND_RELOAD}};
    signing_context context = {d->last[0][MSG_GREETING].greeting, 5, "main", false};
    command_sign(&reload.command, context, toy_sign, "right", reload.command.signature);
    say(d, 0, reload);
    cr_assert_eq(rs_authority_reload(d->server, NULL, 0, d->now_ns), RS_OK);
    rs_packet first = {.size = sizeof first};
    cr_assert_eq(rs_authority_next_packet(d->server, d->now_ns, &first), RS_OK);
    cr_expect(first.bytes[0] == MSG_ANSWER && !first.close);
    wait_for(d, 0);
    cr_expect_eq(d->last[0][MSG_REFUSAL].outcome.result, RS_ERR_ROOM);
    close_desk(d);
}

Test(authority, no_event_is_lost_when_a_crowded_room_closes)
{
    const uint32_t crowd = 1500;
    desk *d = calloc(1, sizeof *d);
    rs_authority_config config = {.size = sizeof config, .max_peers = crowd};
    cr_assert_eq(rs_authority_create(&config, 0, &d->server), RS_OK);
    add_room(d, "main");
    for (uint32_t peer = 0; peer < crowd; peer++) {
        message hello = {MSG_HELLO, OUR_VERSIONS, .hello.client_id = peer + 1};
        uint8_t buffer[RS_MAX_PACKET];
        rs_packet packet;
        message_encode(&hello, buffer, &packet);
        rs_authority_connect(d->server, peer, 0);
        rs_authority_receive(d->server, peer, buffer, packet.length, 0);
    }
    rs_authority_reload(d->server, NULL, 0, 0);
    uint32_t counts[RS_EVENT_ROOMS + 1] = {0};
    rs_event event = {.size = sizeof event};
    while (rs_authority_next_event(d->server, 0, &event) == RS_OK) {
        counts[event.type]++;
    }
    cr_expect(counts[RS_EVENT_COMMAND] == 1 && counts[RS_EVENT_LEFT] == crowd);
    close_desk(d);
}
