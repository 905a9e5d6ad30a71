#include "shared/os/guard.h"

#include "roundsync.h"
#include "shared/wire.h"

#include <enet/enet.h>
#include <stddef.h>
#include <string.h>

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

/* Of a command that has been seen to be whole. */
static void note_handshake(const uint8_t *command, uint8_t kind, guard_report *report)
{
    bool connects = kind == ENET_PROTOCOL_COMMAND_CONNECT;
    if (connects || kind == ENET_PROTOCOL_COMMAND_VERIFY_CONNECT) {
        size_t at = connects ? offsetof(ENetProtocolConnect, connectID)
                             : offsetof(ENetProtocolVerifyConnect, connectID);
        memcpy(&report->connect_id, command + at, sizeof report->connect_id);
        *(connects ? &report->connects : &report->verifies) = true;
    }
    report->disconnects |= kind == ENET_PROTOCOL_COMMAND_DISCONNECT;
}

static void read_command(wire *w, guard_report *report)
{
    const uint8_t *start = w->in + w->used;
    uint8_t command = wire_byte(w, 0, UINT8_MAX);
    guard_packet packet = {.channel = wire_byte(w, 0, UINT8_MAX)};
    packet.sequence = read_u16(w);
    uint8_t kind = command & ENET_PROTOCOL_COMMAND_MASK;
    /* A client that gives up on a handshake says goodbye, with no slot to name. */
    bool connects = kind == ENET_PROTOCOL_COMMAND_CONNECT;
    bool slotless = report->peer == GUARD_NO_PEER;
    wire_require(w, connects == slotless || kind == ENET_PROTOCOL_COMMAND_DISCONNECT,
                 "it is not ENet's");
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
        if (!w->fault) {
            note_handshake(start, kind, report);
        }
    }
}

const char *guard_inspect(const uint8_t *datagram, size_t length, guard_report *report)
{
    wire w = wire_reader(datagram, length);
    uint16_t head = read_u16(&w);
    report->peer = w.fault ? GUARD_NO_PEER : head & GUARD_NO_PEER;
    report->session =
        (uint8_t)((head & ENET_PROTOCOL_HEADER_SESSION_MASK) >> ENET_PROTOCOL_HEADER_SESSION_SHIFT);
    report->connects = report->verifies = report->disconnects = false;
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
