/* What the guard lets through is walked again as ENet walks it, and must be harmless. */
#include "shared/os/guard.h"
#include "tests/fuzz/fuzz.h"

#include <enet/enet.h>
#include <string.h>

static void expect_harmless(const uint8_t *bytes, size_t length, const guard_report *report)
{
    bool has_time = bytes[0] & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME >> 8;
    size_t at = has_time ? sizeof(ENetProtocolHeader) : sizeof(enet_uint16);
    size_t packets = 0;
    while (at < length) {
        uint8_t kind = bytes[at] & ENET_PROTOCOL_COMMAND_MASK;
        EXPECT(kind > 0 && kind < ENET_PROTOCOL_COMMAND_COUNT);
        EXPECT(kind != ENET_PROTOCOL_COMMAND_SEND_FRAGMENT &&
               kind != ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT &&
               kind != ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE &&
               kind != ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED);
        ENetProtocol command;
        size_t size = enet_protocol_command_size(kind);
        EXPECT(size <= length - at);
        memcpy(&command, bytes + at, size);
        at += size;
        if (kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE) {
            const guard_packet *packet = &report->packets[packets++];
            EXPECT(packet->bytes == bytes + at && packet->channel < RS_CHANNEL_COUNT);
            EXPECT(packet->sequence == ntohs(command.header.reliableSequenceNumber));
            EXPECT(packet->length == ntohs(command.sendReliable.dataLength));
            EXPECT(packet->length > 0 && packet->length <= RS_MAX_PACKET);
            at += packet->length;
        }
    }
    EXPECT(at == length && packets == report->count);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    guard_report report;
    const char *fault = guard_inspect(bytes, length, &report);
    EXPECT(report.peer <= GUARD_NO_PEER && report.count <= GUARD_MAX_PACKETS);
    if (!fault) {
        EXPECT(length <= GUARD_MAX_DATAGRAM);
        expect_harmless(bytes, length, &report);
    }
    return 0;
}

/* Datagrams full of one command. Every 1 is a channel, a sequence number or a packet's length. */
void fuzz_make_seeds(void)
{
    for (uint8_t kind = 1; kind < (uint8_t)ENET_PROTOCOL_COMMAND_COUNT; kind++) {
        uint8_t bytes[GUARD_MAX_DATAGRAM] = {0};
        size_t size =
            enet_protocol_command_size(kind) + (kind == ENET_PROTOCOL_COMMAND_SEND_RELIABLE);
        size_t at = sizeof(enet_uint16);
        for (; at + size + 6 <= sizeof bytes; at += size) {
            memcpy(bytes + at, (uint8_t[]){kind, 1, 0, 1, 0, 1}, 6);
        }
        fuzz_seed(bytes, sizeof(enet_uint16) + size);
        fuzz_seed(bytes, at);
    }
}
