#include "shared/os/guard.h"

#include "roundsync.h"
#include "shared/wire.h"

#include <enet/enet.h>

static uint16_t read_u16(wire *w)
{
    uint32_t value = 0;
    wire_uint(w, &value, 2, UINT16_MAX);
    return (uint16_t)value;
}

static void read_packet(wire *w, guard_packet packet, guard_report *report)
{
    packet.length = read_u16(w);
    packet.bytes = w->in + w->used;
    wire_skip(w, packet.length);
    wire_require(w, packet.length > 0, "it holds an empty packet");
    wire_require(w, packet.length <= RS_MAX_PACKET, "it holds a packet that is too long");
    wire_require(w, packet.channel < RS_CHANNEL_COUNT, "it uses an unknown channel");
    if (!w->fault) {
        report->packets[report->count++] = packet;
    }
}

static void read_command(wire *w, guard_report *report)
{
    uint8_t command = wire_byte(w, 0, UINT8_MAX);
    guard_packet packet = {.channel = wire_byte(w, 0, UINT8_MAX)};
    packet.sequence = read_u16(w);
    uint8_t kind = command & ENET_PROTOCOL_COMMAND_MASK;
    /* A client that gives up on a handshake says goodbye, with no slot to name. */
    bool connects = kind == ENET_PROTOCOL_COMMAND_CONNECT;
    bool slotless = report->peer == GUARD_NO_PEER;
    wire_require(w, connects == slotless || kind == ENET_PROTOCOL_COMMAND_DISCONNECT,
                 "it is not ENet's");
    report->connects |= connects;
    switch (kind) {
    case ENET_PROTOCOL_COMMAND_SEND_RELIABLE:
        read_packet(w, packet, report);
        break;
    case ENET_PROTOCOL_COMMAND_SEND_FRAGMENT:
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE_FRAGMENT:
        wire_require(w, false, "it holds a fragment of a packet that is too long");
        break;
    case ENET_PROTOCOL_COMMAND_SEND_UNRELIABLE:
    case ENET_PROTOCOL_COMMAND_SEND_UNSEQUENCED:
        wire_require(w, false, "it holds an unreliable packet");
        break;
    default:
        wire_require(w, kind > 0 && kind < ENET_PROTOCOL_COMMAND_COUNT, "it is not ENet's");
        if (!w->fault) {
            wire_skip(w, enet_protocol_command_size(kind) - sizeof(ENetProtocolCommandHeader));
        }
    }
}

const char *guard_inspect(const uint8_t *datagram, size_t length, guard_report *report)
{
    wire w = wire_reader(datagram, length);
    uint16_t head = read_u16(&w);
    report->peer = w.fault ? GUARD_NO_PEER : head & GUARD_NO_PEER;
    report->connects = false;
    report->count = 0;
    wire_require(&w, length <= GUARD_MAX_DATAGRAM, "it is too long");
    wire_require(&w, !(head & ENET_PROTOCOL_HEADER_FLAG_COMPRESSED), "it is compressed");
    if (head & ENET_PROTOCOL_HEADER_FLAG_SENT_TIME) {
        read_u16(&w);
    }
    do {
        read_command(&w, report);
    } while (!w.fault && w.used < w.size);
    return w.fault;
}
