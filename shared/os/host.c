#include "shared/os/host.h"

#include "shared/nanos.h"
#include "shared/os/host_inside.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

/* What one peer can make this side hold. */
#define MAX_UNACKNOWLEDGED 256
#define MAX_WAITING_BYTES  ((size_t)64 * 1024)

/* ENet visits every slot on every call, and that is most of what a busy server would cost. So it
 * is shown only the peer that has something to send. */
static void flush_peer(host *self)
{
    ENetPeer *all = self->enet->peers;
    if (self->unflushed) {
        self->enet->peers = self->unflushed;
        self->enet->peerCount = 1;
        enet_host_flush(self->enet);
        self->enet->peers = all;
        self->enet->peerCount = self->slot_count;
        self->unflushed = NULL;
    }
}

host *host_create(uint32_t slots)
{
    host *self = calloc(1, sizeof *self + slots * sizeof(slot));
    ENetHost *enet = self ? enet_host_create(NULL, slots, RS_CHANNEL_COUNT, 0, 0) : NULL;
    if (!enet) {
        free(self);
        return NULL;
    }
    enet->intercept = intercept_datagram;
    enet->maximumPacketSize = RS_MAX_PACKET;
    enet->maximumWaitingData = MAX_WAITING_BYTES;
    fcntl(enet->socket, F_SETFD, FD_CLOEXEC);
    stamp_enable(&self->clock, enet->socket);
    self->enet = enet;
    self->slot_count = slots;
    self->due_ns = RS_NEVER;
    return self;
}

void host_destroy(host *self)
{
    if (!self) {
        return;
    }
    for (size_t i = 0; i < self->enet->peerCount; i++) {
        enet_peer_disconnect_now(&self->enet->peers[i], 0);
    }
    enet_packet_destroy(self->lent);
    enet_packet_destroy(self->event.packet);
    enet_host_destroy(self->enet);
    free(self);
}

int host_socket(const host *self)
{
    return self->enet->socket;
}

bool host_dial(host *self, struct sockaddr_in server)
{
    ENetAddress address = {.host = server.sin_addr.s_addr, .port = ntohs(server.sin_port)};
    self->dials = true;
    self->unflushed = enet_host_connect(self->enet, &address, RS_CHANNEL_COUNT, 0);
    return self->unflushed != NULL;
}

/* ENet doubles the wait between attempts to connect. Held level, a client joins within half a
 * second of its server's start. */
static void keep_knocking(ENetPeer *peer)
{
    ENetOutgoingCommand *knock = enet_list_front(&peer->sentReliableCommands);
    knock->roundTripTimeout = KNOCK_MS;
    peer->nextTimeout = knock->sentTime + KNOCK_MS;
}

static int64_t wait_for_peer(ENetPeer *peer, enet_uint32 now_ms)
{
    if (enet_list_empty(&peer->sentReliableCommands)) {
        return IDLE_TICK_NS;
    }
    if (peer->state == ENET_PEER_STATE_CONNECTING) {
        keep_knocking(peer);
    }
    return clamp_i64((int32_t)(peer->nextTimeout - now_ms) * RS_MILLISECOND, RESEND_TICK_NS,
                     IDLE_TICK_NS);
}

/* Frees slots that have been half open too long, and returns how soon ENet next needs a call. */
static int64_t sweep(host *self, int64_t now_ns)
{
    enet_uint32 now_ms = enet_time_get();
    int64_t due_ns = RS_NEVER;
    for (uint32_t i = 0; i < self->enet->peerCount; i++) {
        ENetPeer *peer = &self->enet->peers[i];
        slot *own = &self->slots[i];
        if (!is_half_open(self, i)) {
            own->half_open_ns = 0;
        } else if (!own->half_open_ns) {
            own->half_open_ns = now_ns;
        } else if (now_ns - own->half_open_ns > HALF_OPEN_NS) {
            own->half_open_ns = 0;
            enet_peer_reset(peer);
        }
        if (peer->state != ENET_PEER_STATE_DISCONNECTED) {
            due_ns = min_i64(due_ns, now_ns + wait_for_peer(peer, now_ms));
        }
    }
    return due_ns;
}

void host_service(host *self)
{
    /* Before it reads, ENet looks for resends. Unless one may be due, it is shown no peers until
     * the intercept has the datagram. */
    self->resent = self->dials || rs_now() >= host_deadline(self);
    self->enet->peerCount = self->resent ? self->slot_count : 0;
    /* It returns -1 for an oversized datagram or a failed send, and works again the next time. */
    enet_host_service(self->enet, &self->event, 0);
    self->enet->peerCount = self->slot_count;
}

static bool next_fault(host *self, host_event *event)
{
    for (uint32_t i = 0; self->faulted > 0; i++) {
        slot *own = &self->slots[i];
        if (own->fault) {
            *event = (host_event){.type = HOST_CLOSED, .peer = i, .fault = own->fault};
            enet_peer_disconnect_now(&self->enet->peers[i], 0);
            own->open = false;
            own->fault = NULL;
            self->faulted--;
            return true;
        }
    }
    *event = (host_event){.type = HOST_JUNK, .fault = self->junk};
    self->junk = NULL;
    return event->fault != NULL;
}

static void open_slot(slot *own, ENetPeer *peer)
{
    own->open = true;
    own->half_open_ns = 0;
    memset(own->stamps, 0, sizeof own->stamps);
    enet_peer_ping_interval(peer, PING_MS);
    enet_peer_timeout(peer, 0, TIMEOUT_MIN_MS, TIMEOUT_MAX_MS);
}

/* False for what the caller need not hear of, such as the end of a peer that it sent away. */
static bool translate(host *self, ENetEvent from, host_event *event)
{
    slot *own = &self->slots[from.peer->incomingPeerID];
    bool was_open = own->open;
    *event = (host_event){.peer = from.peer->incomingPeerID};
    if (from.type == ENET_EVENT_TYPE_CONNECT) {
        own->owner = self;
        open_slot(own, from.peer);
        event->type = HOST_CONNECTED;
        return true;
    }
    if (from.type == ENET_EVENT_TYPE_DISCONNECT) {
        self->resent = false; /* ENet stops looking at the first timeout, so it is still due */
        own->open = false;
        event->type = HOST_CLOSED;
        return was_open;
    }
    self->lent = from.packet;
    event->type = HOST_PACKET;
    event->bytes = from.packet->data;
    event->length = from.packet->dataLength;
    event->arrived_ns = intercept_arrival(own, from.packet);
    return was_open;
}

bool host_next_event(host *self, host_event *event)
{
    for (;;) {
        enet_packet_destroy(self->lent);
        self->lent = NULL;
        ENetEvent next = self->event;
        self->event = (ENetEvent){.type = ENET_EVENT_TYPE_NONE};
        bool from_service = next.type != ENET_EVENT_TYPE_NONE && next.type != EVENT_INTERCEPTED;
        if (!from_service && enet_host_check_events(self->enet, &next) <= 0) {
            return next_fault(self, event);
        }
        if (translate(self, next, event)) {
            return true;
        }
    }
}

static void ENET_CALLBACK on_acknowledged(ENetPacket *packet)
{
    slot *own = packet->userData;
    own->unacknowledged--;
    own->owner->unacknowledged--;
}

static const char *queue_packet(slot *own, ENetPeer *peer, const rs_packet *packet)
{
    if (own->unacknowledged >= MAX_UNACKNOWLEDGED) {
        return "it does not acknowledge what it is sent";
    }
    if (peer->roundTripTimeVariance < MIN_VARIANCE_MS) {
        peer->roundTripTimeVariance = MIN_VARIANCE_MS;
    }
    ENetPacket *copy = enet_packet_create(packet->bytes, packet->length, ENET_PACKET_FLAG_RELIABLE);
    if (!copy || enet_peer_send(peer, packet->channel, copy) != 0) {
        enet_packet_destroy(copy); /* after a failed send it is still ours */
        return "it cannot be sent to";
    }
    copy->userData = own;
    copy->freeCallback = on_acknowledged;
    own->unacknowledged++;
    own->owner->unacknowledged++;
    return NULL;
}

void host_send(host *self, uint32_t peer, const rs_packet *packet)
{
    slot *own = &self->slots[peer];
    if (!own->open || own->fault || self->enet->peers[peer].state != ENET_PEER_STATE_CONNECTED) {
        return;
    }
    if (self->unflushed != &self->enet->peers[peer]) {
        flush_peer(self);
        self->unflushed = &self->enet->peers[peer];
    }
    if (self->unacknowledged == 0 || self->sent_ns == 0) {
        self->sent_ns = rs_now();
    }
    const char *fault = queue_packet(own, self->unflushed, packet);
    if (packet->close) {
        own->open = false;
        enet_peer_disconnect_later(&self->enet->peers[peer], 0);
    } else if (fault) {
        blame(self, peer, fault);
    }
}

void host_flush(host *self)
{
    flush_peer(self);
    if (self->has_newcomer) {
        enet_host_flush(self->enet);
        self->due_ns = min_i64(self->due_ns, rs_now() + RESEND_TICK_NS);
        self->has_newcomer = false;
    }
    if (self->resent || self->dials) {
        self->due_ns = sweep(self, rs_now());
        self->sent_ns = 0;
        self->resent = false;
    }
}

int64_t host_deadline(const host *self)
{
    if (self->faulted > 0) {
        return 0;
    }
    bool may_resend = self->sent_ns > 0 && self->unacknowledged > 0;
    return min_i64(self->due_ns, may_resend ? self->sent_ns + RESEND_TICK_NS : RS_NEVER);
}

struct sockaddr_in host_peer_address(const host *self, uint32_t peer)
{
    ENetAddress address = self->enet->peers[peer].address;
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_addr.s_addr = address.host, .sin_port = htons(address.port)};
}
