/* The golden bytes are a promise: programs were written against them. Never change one. */
#include "shared/cli/key.h"
#include "shared/command.h"
#include "shared/protocol.h"
#include "tests/support/test.h"

#include <string.h>

TestSuite(protocol, .timeout = TEST_TIMEOUT);

#define V1 .versions = {1, 1}

static const struct {
    message fields;
    const char *hex;
} GOLDEN[] = {
    {{MSG_GREETING, V1, .greeting = {0x0102030405060708, 9}},
     "01 5253594e 0001 0001 0102030405060708 0000000000000009"},
    {{MSG_HELLO, V1, .hello = {7, 8, RS_ROLE_WATCHER, "a", "é"}},
     "02 5253594e 0001 0001 0000000000000007 0000000000000008 01 0001 61 0002 c3a9"},
    {{MSG_REFUSAL, V1, .outcome = {0, RS_ERR_FULL, "no"}}, "03 5253594e 0001 0001 11 0002 6e6f"},
    {{MSG_TIME_REQUEST, .time = {.id = 258, .bound_ns = UNKNOWN_BOUND}}, "04 00000102 ffffffff"},
    {{MSG_TIME_REPLY, .time = {3, 0, -2, 256, RS_SECOND, true, 0}},
     "05 00000003 fffffffffffffffe 0000000000000100 03e8 01"},
    {{MSG_ECHO, .time = {.id = 3}}, "06 00000003"},
    {{MSG_MATCH, .match = {"r", "T", 5, RS_START_READY, 2, 3}},
     "07 0001 72 0001 54 00000005 02 00000002 03"},
    {{MSG_PHASE,
      .phase = {"p", "P", RS_SECOND, {512, 256}, RS_END_OVERTIME, false, true, true, .colour = 0}},
     "08 0001 70 0001 50 000000003b9aca00 02 00 01 01 02 0000000000000200 0000000000000100"},
    {{MSG_PLAN, .epoch = 1,
      .plan = {2, 1, {{3, 4, -1, 5, 6, 7, 8, MOTION_PAUSED, .opening = 0}}, 0}},
     "09 0000000000000001 0000000000000002 01 0000000000000003 0000000000000004 ffffffffffffffff "
     "0000000000000005 0000000000000006 0000000000000007 00000008 02"},
    {{MSG_NOTICE, .notice = {16, "hi"}}, "0a 0000000000000010 0002 6869"},
    {{MSG_ROSTER, .list = {.screens = 3,
                           .player_total = 2,
                           .ready_total = 1,
                           .count = 1,
                           .players = {{"a", .ready = true}}}},
     "0b 00000003 00000002 00000001 01 0001 61 01"},
    {{MSG_RANKING,
      .list = {.race = {1, 2, 0}, .count = 1, .players = {{"a", 3, 4000, .tie = true}}}},
     "0c 0000000000000001 00000002 01 0001 61 0000000000000003 00000004 01"},
    {{MSG_READY, .ready = true}, "0d 01"},
    {{MSG_BUZZ, .buzz = {{1, 2, 0}, 3, 4000}},
     "0e 0000000000000001 00000002 0000000000000003 00000004"},
    {{MSG_COMMAND, .command = {1, RS_COMMAND_ADD, -1, "x", {0xaa, [31] = 0xbb}, .seen = SEEN_ANY}},
     "0f 0000000000000001 04 ffffffffffffffff 0001 78 "
     "aa000000000000000000000000000000 000000000000000000000000000000bb"},
    {{MSG_ANSWER, .outcome = {1, RS_ERR_KEY, "k"}}, "10 0000000000000001 16 0001 6b"},
    {{MSG_LIST_REQUEST, .cursor = 17}, "11 00000011"},
    {{MSG_LIST, .list = {.screens = 1, .cursor = 2, .count = 1, .players = {{"a", 0, -1, 3000}}}},
     "12 00000001 00000002 01 0001 61 00000003 ffffffff 00"},
    {{MSG_STANDING,
      .standing = {"a", 258, true, {1, 2, 3}, 4, true, false, {5, 6, 7}, RS_ERR_LOST, -2}},
     "13 0001 61 0102 01 0000000000000001 00000002 00000003 0000000000000004 01 00 "
     "0000000000000005 00000006 00000007 2a fffffffffffffffe"},
    {{MSG_ROOMS_REQUEST, .after_room = "r"}, "14 0001 72"},
    {{MSG_ROOMS, .list = {.cursor = 1, .count = 1, .players = {{.name = "r"}}}},
     "15 01 01 0001 72"},
};

/* What version 2 puts after the bytes of version 1. */
static const struct {
    message fields;
    const char *hex;
} GOLDEN_EXTENSIONS[] = {
    {{MSG_HELLO, V1, .hello.signature = {[0] = 0xab, [31] = 0xcd}},
     "02 0020 ab00000000000000 0000000000000000 0000000000000000 00000000000000cd"},
    {{MSG_TIME_REPLY, .time.resolution_ns = 5}, "02 0008 0000000000000005"},
    {{MSG_MATCH, .match.title = "T"}, "02 0003 0001 54"},
    {{MSG_PHASE, .phase = {.label = "P",
                           .length_ns = RS_SECOND,
                           .lockout_ns = 1,
                           .colour = RS_COLOUR(2),
                           .counts_up = true}},
     "02 0011 0001 50 0000000000000001 ff000002 01 00"},
    {{MSG_PLAN,
      .plan = {1,
               1,
               {{.motion = MOTION_PAUSED, .planned_ns = 1, .opening = 2, .resumes_ns = 3}},
               RS_COMMAND_TIMEOUT}},
     "02 0015 13 0000000000000001 00000002 0000000000000003"},
    {{MSG_RANKING, .list = {.race.opening = 7, .count = 2, .late[1] = true}},
     "02 0006 00000007 0002"},
    {{MSG_BUZZ, .buzz.race.opening = 7}, "02 0004 00000007"},
    {{MSG_COMMAND, .command = {.seen = SEEN_BEGAN, .began_ns = 9, .all_rooms = true}},
     "02 000a 01 0000000000000009 01"},
};

typedef struct {
    uint8_t data[2 * RS_MAX_PACKET];
    size_t length;
} bytes;

static bytes from_hex(const char *hex)
{
    bytes out = {.length = 0};
    cr_assert_eq(
        sodium_hex2bin(out.data, sizeof out.data, hex, strlen(hex), " ", &out.length, NULL), 0);
    return out;
}

static bytes encoded(message fields)
{
    bytes out;
    rs_packet packet;
    cr_assert(message_encode(&fields, out.data, &packet), "type %d", fields.type);
    out.length = packet.length;
    return out;
}

static bool same(const bytes *a, const bytes *b)
{
    return a->length == b->length && memcmp(a->data, b->data, a->length) == 0;
}

static rs_result decode(const bytes *in, message *out)
{
    char reason[RS_TEXT_SIZE];
    return message_decode(out, in->data, in->length, reason);
}

Test(protocol, every_message_has_its_golden_bytes)
{
    cr_assert_eq(COUNT(GOLDEN), MSG_ROOMS);
    for (size_t i = 0; i < COUNT(GOLDEN); i++) {
        bytes golden = from_hex(GOLDEN[i].hex);
        bytes written = encoded(GOLDEN[i].fields);
        cr_expect(same(&written, &golden), "writing type %zu", i + 1);
        message read;
        cr_assert_eq(decode(&golden, &read), RS_OK, "reading type %zu", i + 1);
        written = encoded(read);
        cr_expect(same(&written, &golden), "reading type %zu", i + 1);
    }
}

Test(protocol, version_2_only_adds_an_extension)
{
    for (size_t i = 0; i < COUNT(GOLDEN_EXTENSIONS); i++) {
        message fields = GOLDEN_EXTENSIONS[i].fields;
        bytes golden = encoded(fields);
        bytes added = from_hex(GOLDEN_EXTENSIONS[i].hex);
        memcpy(golden.data + golden.length, added.data, added.length);
        golden.length += added.length;
        fields.extended = true;
        bytes written = encoded(fields);
        cr_expect(same(&written, &golden), "writing type %d", fields.type);
        cr_assert_eq(decode(&golden, &fields), RS_OK);
        written = encoded(fields);
        cr_expect(same(&written, &golden), "reading type %d", fields.type);
    }
}

Test(protocol, version_1_gets_a_long_label_cut_between_characters)
{
    message fields = {MSG_PHASE, .phase.length_ns = RS_SECOND};
    for (size_t i = 0; i < 85; i++) {
        memcpy(fields.phase.label + 2 * i, "Ж", 2);
    }
    for (int extended = 0; extended <= 1; extended++) {
        fields.extended = extended;
        bytes written = encoded(fields);
        message read;
        cr_assert_eq(decode(&written, &read), RS_OK);
        cr_expect_eq(strlen(read.phase.label), extended ? 170 : 126);
    }
}

Test(protocol, a_message_cut_anywhere_is_malformed)
{
    for (size_t i = 0; i < COUNT(GOLDEN); i++) {
        message read;
        for (bytes cut = from_hex(GOLDEN[i].hex); cut.length-- > 0;) {
            cr_expect_eq(decode(&cut, &read), RS_ERR_MALFORMED, "type %zu at %zu", i + 1,
                         cut.length);
        }
    }
}

Test(protocol, optional_extensions_are_skipped_and_critical_ones_refused)
{
    for (size_t i = 0; i < COUNT(GOLDEN); i++) {
        bytes golden = from_hex(GOLDEN[i].hex);
        bytes extensions = from_hex("7f 0003 010203 01 0000");
        bytes extended = golden;
        memcpy(extended.data + golden.length, extensions.data, extensions.length);
        extended.length += extensions.length;
        message read;
        cr_assert_eq(decode(&extended, &read), RS_OK);
        bytes core = encoded(read);
        cr_expect(same(&core, &golden));
        extended.data[golden.length] = 0x80;
        cr_expect_eq(decode(&extended, &read), RS_ERR_MALFORMED);
    }
}

static void expect_verdict(const char *hex, rs_result wanted, const char *words)
{
    bytes in = from_hex(hex);
    message read;
    char reason[RS_TEXT_SIZE] = "";
    cr_expect_eq(message_decode(&read, in.data, in.length, reason), wanted, "%s", hex);
    cr_expect(strstr(reason, words), "%s: %s", hex, reason);
}

Test(protocol, each_fault_is_named)
{
    expect_verdict("02 5253594e 0003 0004 ff", RS_ERR_VERSION,
                   "the client speaks 3 to 4, and the server 1 to 2");
    expect_verdict("01 5253594e 0000 0000", RS_ERR_VERSION, "the server speaks 0 to 0");
    expect_verdict("01 5253594e 0001 0009 0000000000000001 0000000000000001", RS_OK, "");
    expect_verdict("03 5253594e 0002 0002 0f 0000", RS_OK, "");
    expect_verdict("02 47455420 0001 0001", RS_ERR_MALFORMED, "not roundsync's");
    expect_verdict("16", RS_ERR_MALFORMED, "type is unknown");
    expect_verdict("80 ffff", RS_OK, "");
    expect_verdict("0d 02", RS_ERR_MALFORMED, "out of range");
    expect_verdict("0a 1000000000000001 0000", RS_ERR_MALFORMED, "out of range");
    expect_verdict("0a 0000000000000000 0200", RS_ERR_MALFORMED, "too long");
    expect_verdict("09 0000000000000001 0000000000000001 00", RS_ERR_MALFORMED, "no anchor");
    expect_verdict("0a 0000000000000000 0001 00", RS_ERR_MALFORMED, "not UTF-8");
    expect_verdict("0a 0000000000000000 0002 c080", RS_ERR_MALFORMED, "not UTF-8");
    expect_verdict("0a 0000000000000000 0003 eda080", RS_ERR_MALFORMED, "not UTF-8");
    expect_verdict("0a 0000000000000000 0004 f4908080", RS_ERR_MALFORMED, "not UTF-8");
    expect_verdict("0a 0000000000000000 0002 e6b1", RS_ERR_MALFORMED, "not UTF-8");
}

/* Whatever is accepted must come out again as the bytes that went in, less its extensions. */
Test(protocol, a_damaged_message_is_refused_or_read_exactly)
{
    rng random = {1};
    int accepted = 0;
    for (int round = 0; round < 50000; round++) {
        bytes in = from_hex(GOLDEN[rng_next(&random) % COUNT(GOLDEN)].hex);
        for (int64_t flips = rng_between(&random, 1, 3); flips > 0; flips--) {
            in.data[rng_next(&random) % in.length] = (uint8_t)rng_next(&random);
        }
        message read;
        if (decode(&in, &read) == RS_OK && read.type < MSG_FIRST_OPTIONAL) {
            bytes out = encoded(read);
            if (out.length > in.length || memcmp(out.data, in.data, out.length) != 0) {
                cr_assert_fail("round %d", round);
            }
            accepted++;
        }
    }
    cr_expect(accepted > 5000 && accepted < 45000, "%d were accepted", accepted);
}

Test(protocol, the_largest_messages_fit_one_datagram)
{
    message full = {.type = MSG_RANKING, .list.count = RS_MAX_LISTED, .extended = true};
    for (size_t i = 0; i < RS_MAX_LISTED; i++) {
        memset(full.list.players[i].name, 'n', RS_NAME_SIZE - 1);
    }
    cr_expect_gt(encoded(full).length, 1200);
    full.type = MSG_LIST;
    cr_expect_gt(encoded(full).length, 1100);
    cr_expect_gt(encoded((message){MSG_PLAN, .plan.count = MAX_ANCHORS, .extended = true}).length,
                 1100);
}

Test(protocol, a_bound_is_rounded_up)
{
    bytes written = encoded((message){MSG_TIME_REQUEST, .time.bound_ns = 1001});
    bytes wanted = from_hex("04 00000000 00000002");
    cr_expect(same(&written, &wanted));
}

/* The expected values are from Python's hmac module, over the bytes that docs/protocol.md lists. */
Test(protocol, a_signature_has_its_golden_bytes)
{
    const char secret[] = "0123456789abcdef";
    operator_key key;
    crypto_auth_hmacsha256_init(&key.keyed, (const unsigned char *)secret, strlen(secret));
    bytes signature = {.length = RS_SIGNATURE_SIZE};
    command_sign(&(msg_command){.sequence = 4, .type = RS_COMMAND_ADD, .value = 5, .text = "x"},
                 (signing_context){{1, 2}, 3, "main", false}, key_sign, &key, signature.data);
    bytes wanted = from_hex("bab6881d21c521535a7499f0d4f46f84088d3423e3f3c675567a8c335738d27a");
    cr_expect(same(&signature, &wanted));
    command_sign(&(msg_command){4, RS_COMMAND_ADD, 5, "x", .seen = SEEN_BEGAN, .began_ns = 6},
                 (signing_context){{1, 2}, 3, "main", true}, key_sign, &key, signature.data);
    wanted = from_hex("96c9a4d1080e4eeceb03ea0c8d27c0fc9169aaaace7ccae5ccad38e9d3f7e76d");
    cr_expect(same(&signature, &wanted));
}
