#include "shared/os/guard.h"
#include "tests/support/test.h"

#include <enet/enet.h>
#include <string.h>

TestSuite(guard, .timeout = TEST_TIMEOUT);

#define PEER         5
#define ACKNOWLEDGED ENET_PROTOCOL_COMMAND_FLAG_ACKNOWLEDGE

typedef struct {
    uint8_t bytes[2 * GUARD_MAX_DATAGRAM];
    size_t length;
} datagram;

static datagram begin(uint32_t head)
{
    return (datagram){.bytes = {(uint8_t)(head >> 8), (uint8_t)head},
                      .length = head & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME ? 4 : 2};
}

static void add_command(datagram *self, uint8_t kind)
{
    self->bytes[self->length] = kind;
    self->length += enet_protocol_command_size(kind);
}

static void add_packet(datagram *self, uint8_t channel, uint16_t sequence, uint16_t length)
{
    ENetProtocolSendReliable command = {
        {ENET_PROTOCOL_COMMAND_SEND_RELIABLE | ACKNOWLEDGED, channel, htons(sequence)},
        htons(length)};
    memcpy(self->bytes + self->length, &command, sizeof command);
    self->length += sizeof command + length;
}

static const char *verdict(const datagram *self)
{
    guard_report report;
    const char *fault = guard_inspect(self->bytes, self->length, &report);
    return fault ? fault : "passed";
}

static const char *verdict_on_command(uint32_t head, uint8_t kind)
{
    datagram sent = begin(head);
    add_command(&sent, kind);
    return verdict(&sent);
}

static const char *verdict_on_packet(uint8_t channel, uint16_t length)
{
    datagram sent = begin(PEER);
    add_packet(&sent, channel, 1, length);
    return verdict(&sent);
}

Test(guard, it_finds_the_packets_among_other_commands)
{
    datagram sent =
        begin(PEER | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME | ENET_PROTOCOL_HEADER_SESSION_MASK);
    add_packet(&sent, 0, 513, 9);
    add_command(&sent, ENET_PROTOCOL_COMMAND_ACKNOWLEDGE);
    add_packet(&sent, 1, 2, 1);
    guard_report report;
    cr_assert_null(guard_inspect(sent.bytes, sent.length, &report));
    cr_expect(report.peer == PEER && !report.connects);
    cr_assert_eq(report.count, 2);
    const guard_packet *found = report.packets;
    cr_expect(found[0].channel == 0 && found[0].sequence == 513 && found[0].length == 9);
    cr_expect(found[1].channel == 1 && found[1].sequence == 2 && found[1].length == 1);
    cr_expect_eq(found[0].bytes, sent.bytes + 10);
    cr_expect_eq(found[1].bytes, sent.bytes + sent.length - 1);
}

Test(guard, an_acknowledgement_wants_none)
{
    datagram sent = begin(PEER);
    add_command(&sent, ENET_PROTOCOL_COMMAND_ACKNOWLEDGE);
    guard_report report = {.connects = true, .count = 9};
    cr_assert_null(guard_inspect(sent.bytes, sent.length, &report));
    cr_expect(!report.connects && report.count == 0);
}

Test(guard, each_kind_of_command_has_its_verdict)
{
    static const char *const VERDICTS[ENET_PROTOCOL_COMMAND_MASK + 1] = {
        [ENET_PROTOCOL_COMMAND_ACKNOWLEDGE] = "passed",
        [ENET_PROTOCOL_COMMAND_VERIFY_CONNECT] = "passed",
        [ENET_PROTOCOL_COMMAND_DISCONNECT] = "passed",
        [ENET_PROTOCOL_COMMAND_PING] = "passed",
        [ENET_PROTOCOL_COMMAND_BANDWIDTH_LIMIT] = "passed",
        [ENET_PROTOCOL_COMMAND_THROTTLE_CONFIGURE] = "passed",
        [ENET_PROTOCOL_COMMAND_SEND_RELIABLE] = "an empty packet",
        [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE] = "an unreliable packet",
        [ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED] = "an unreliable packet",
        [ENET_PROTOCOL_COMMAND_SEND_FRAGMENT] = "a fragment",
        [ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT] = "a fragment"};
    for (size_t kind = 0; kind < COUNT(VERDICTS); kind++) {
        datagram sent = begin(PEER);
        add_command(&sent, ENET_PROTOCOL_COMMAND_PING); /* a harmless one hides nothing */
        sent.bytes[sent.length] = (uint8_t)kind;
        sent.length += kind > 0 && kind < ENET_PROTOCOL_COMMAND_COUNT
                           ? enet_protocol_command_size((uint8_t)kind)
                           : sizeof(ENetProtocol);
        const char *wanted = VERDICTS[kind] ? VERDICTS[kind] : "not ENet's";
        cr_expect(strstr(verdict(&sent), wanted), "%zu: %s", kind, verdict(&sent));
    }
}

Test(guard, a_stranger_may_only_ask_for_a_connection)
{
    cr_expect_str_eq(verdict_on_command(GUARD_NO_PEER, ENET_PROTOCOL_COMMAND_CONNECT), "passed");
    cr_expect_str_eq(verdict_on_command(GUARD_NO_PEER, ENET_PROTOCOL_COMMAND_PING),
                     "it is not ENet's");
}

Test(guard, compression_is_refused)
{
    uint32_t head = PEER | ENET_PROTOCOL_HEADER_FLAG_COMPRESSED;
    cr_expect_str_eq(verdict_on_command(head, ENET_PROTOCOL_COMMAND_PING), "it is compressed");
}

Test(guard, a_packet_keeps_to_its_lengths_and_channels)
{
    cr_expect_str_eq(verdict_on_packet(0, 0), "it holds an empty packet");
    cr_expect_str_eq(verdict_on_packet(1, RS_MAX_PACKET), "passed");
    cr_expect_str_eq(verdict_on_packet(1, RS_MAX_PACKET + 1), "it holds a packet that is too long");
    cr_expect_str_eq(verdict_on_packet(RS_CHANNEL_COUNT, 1), "it uses an unknown channel");
}

Test(guard, the_fullest_datagram_fits_the_report)
{
    datagram sent = begin(PEER);
    for (uint16_t i = 0; i < 198; i++) {
        add_packet(&sent, 0, i, 1);
    }
    add_packet(&sent, 0, 198, 6);
    guard_report report;
    cr_assert_eq(sent.length, GUARD_MAX_DATAGRAM);
    cr_assert_null(guard_inspect(sent.bytes, sent.length, &report));
    cr_expect_eq(report.count, 199);
    cr_expect_leq(report.count, GUARD_MAX_PACKETS);
    sent.length++;
    cr_expect_str_eq(verdict(&sent), "it is too long");
}

Test(guard, a_cut_anywhere_is_refused_and_names_the_sender_if_it_can)
{
    datagram sent = begin(PEER | ENET_PROTOCOL_HEADER_FLAG_SENT_TIME);
    add_packet(&sent, 0, 1, 20);
    for (size_t length = 0; length < sent.length; length++) {
        guard_report report;
        cr_expect_str_eq(guard_inspect(sent.bytes, length, &report), "it is cut short");
        cr_expect_eq(report.peer, length < 2 ? GUARD_NO_PEER : PEER);
    }
}
