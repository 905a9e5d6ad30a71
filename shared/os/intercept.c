/* What a host does with each datagram before ENet sees it: guard, stamp, and make room. */
#include "shared/os/guard.h"
#include "shared/os/host_inside.h"
#include "shared/protocol.h"

/* ENet keeps every packet that comes after a missing one. */
#define MAX_AHEAD 256

static bool same_address(ENetAddress a, ENetAddress b)
{
    return a.host == b.host && a.port == b.port;
}

/* Handshakes that never finish must not keep a newcomer out. A flood displaces its own first. */
static void make_room(host *self)
{
    uint32_t slots = (uint32_t)self->enet.slots;
    ENetPeer *victim = NULL;
    for (uint32_t i = 0; i < slots; i++) {
        uint32_t number = (self->next_evicted + i) % slots;
        ENetPeer *peer = peer_at(self, number);
        if (peer->state == ENET_PEER_STATE_DISCONNECTED) {
            return;
        }
        bool better = !victim || (same_address(peer->address, self->enet.host->receivedAddress) &&
                                  !same_address(victim->address, peer->address));
        victim = better && is_half_open(self, number) ? peer : victim;
    }
    if (victim) {
        self->next_evicted = victim->incomingPeerID + 1U;
        self->slots[victim->incomingPeerID].half_open_ns = 0;
        enet_peer_reset(victim);
    }
}

static bool runs_ahead(const ENetPeer *peer, const guard_report *report)
{
    for (size_t i = 0; i < report->count; i++) {
        const guard_packet *packet = &report->packets[i];
        if (inside_ahead(peer, packet->channel, packet->sequence) > MAX_AHEAD) {
            return true;
        }
    }
    return false;
}

/* Only time messages get their stamp. A press that was held back must not look punctual. */
static void keep_stamps(host *self, const guard_report *report)
{
    slot *sender = &self->slots[report->peer];
    for (size_t i = 0; i < report->count; i++) {
        uint64_t key = message_time_key(report->packets[i].bytes, report->packets[i].length);
        if (key && sender->stamps[key % STAMPS_KEPT].key != key) {
            sender->stamps[key % STAMPS_KEPT].key = key;
            sender->stamps[key % STAMPS_KEPT].arrived_ns =
                stamp_read(&self->clock, self->enet.host->socket);
        }
    }
}

int64_t intercept_arrival(const slot *sender, const ENetPacket *packet)
{
    uint64_t key = message_time_key(packet->data, packet->dataLength);
    bool stamped = key && sender->stamps[key % STAMPS_KEPT].key == key;
    return stamped ? sender->stamps[key % STAMPS_KEPT].arrived_ns : rs_now();
}

int ENET_CALLBACK intercept_datagram(ENetHost *enet, ENetEvent *event)
{
    host *self = (host *)event;
    inside_intercepting(&self->enet);
    guard_report report;
    const char *fault = guard_inspect(enet->receivedData, enet->receivedDataLength, &report);
    report.connects &= !self->dials; /* a client must not take a caller for its server */
    bool from_peer = report.peer < enet->peerCount &&
                     enet->peers[report.peer].state != ENET_PEER_STATE_DISCONNECTED &&
                     same_address(enet->peers[report.peer].address, enet->receivedAddress);
    if (!fault && from_peer && runs_ahead(&enet->peers[report.peer], &report)) {
        fault = "it skips too far ahead";
    }
    if (fault && from_peer) {
        blame(self, report.peer, fault);
    } else if (fault) {
        self->junk = fault;
    } else if (from_peer) {
        keep_stamps(self, &report);
    } else if (report.connects) {
        make_room(self);
        self->has_newcomer = true;
    }
    if (fault || (!from_peer && !report.connects)) {
        return 1;
    }
    self->unflushed = from_peer ? &enet->peers[report.peer] : NULL;
    inside_admit(&self->enet, self->unflushed);
    return 0;
}
