#include "shared/os/host.h"

#include "shared/nanos.h"
#include "shared/os/guard.h"
#include "shared/os/stamp.h"
#include "shared/protocol.h"

#include <enet/enet.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define RESEND_TICK_NS (20 * RS_MILLISECOND)
#define IDLE_TICK_NS   (2 * RS_SECOND)
#define SWEEP_EVERY_NS (500 * RS_MILLISECOND)

/* Left to itself, ENet lets a handshake or a farewell hold a slot for half a minute. */
#define HALF_OPEN_NS (3 * RS_SECOND)

#define KNOCK_MS       500
#define PING_MS        5000 /* time requests already show that a peer is alive */
#define TIMEOUT_MIN_MS 5000
#define TIMEOUT_MAX_MS 10000

/* On a steady link ENet would resend after a few milliseconds, and so add to any overload. */
#define MIN_VARIANCE_MS 5

/* What one peer can make this side hold. */
#define MAX_UNACKNOWLEDGED 256
#define MAX_AHEAD          256 /* packets past a missing one */
#define MAX_WAITING_BYTES  ((size_t)64 * 1024)

#define STAMPS_KEPT 8

/* An event of our own, which makes enet_host_service return. */
#define EVENT_INTERCEPTED ((ENetEventType)(ENET_EVENT_TYPE_RECEIVE + 1))

typedef struct {
    bool open; /* between our HOST_CONNECTED and HOST_CLOSED */
    const char *fault;
    uint32_t unacknowledged;
    int64_t half_open_ns; /* since when; 0 if it is not */
    struct {
        uint64_t key;
        int64_t arrived_ns;
    } stamps[STAMPS_KEPT]; /* a packet may be delivered long after it arrived, behind a lost one */
} slot;

struct host {
    ENetEvent event; /* first: the intercept has no other way to find this struct */
    ENetHost *enet;
    ENetPacket *lent; /* what the latest HOST_PACKET points into */
    stamp_clock clock;
    const char *junk;
    uint32_t faulted;
    uint32_t next_evicted;
    bool unflushed;
    int64_t due_ns;
    int64_t swept_ns;
    slot slots[];
};

static bool same_address(ENetAddress a, ENetAddress b)
{
    return a.host == b.host && a.port == b.port;
}

static bool is_half_open(const host *self, uint32_t peer)
{
    return !self->slots[peer].open && self->enet->peers[peer].state != ENET_PEER_STATE_DISCONNECTED;
}

static void blame(host *self, uint32_t peer, const char *fault)
{
    if (self->slots[peer].open && !self->slots[peer].fault) {
        self->slots[peer].fault = fault;
        self->faulted++;
    }
}

/* Handshakes that never finish must not keep a newcomer out. A flood displaces its own first. */
static void make_room(host *self)
{
    uint32_t slots = (uint32_t)self->enet->peerCount;
    ENetPeer *victim = NULL;
    for (uint32_t i = 0; i < slots; i++) {
        uint32_t number = (self->next_evicted + i) % slots;
        ENetPeer *peer = &self->enet->peers[number];
        if (peer->state == ENET_PEER_STATE_DISCONNECTED) {
            return;
        }
        bool better = !victim || (same_address(peer->address, self->enet->receivedAddress) &&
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
        if (packet->channel < peer->channelCount) {
            uint16_t delivered = peer->channels[packet->channel].incomingReliableSequenceNumber;
            uint16_t ahead = (uint16_t)(packet->sequence - delivered);
            if (ahead > MAX_AHEAD && ahead <= INT16_MAX) {
                return true;
            }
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
                stamp_read(&self->clock, self->enet->socket);
        }
    }
}

static int64_t arrival_of(const slot *sender, const ENetPacket *packet)
{
    uint64_t key = message_time_key(packet->data, packet->dataLength);
    bool stamped = key && sender->stamps[key % STAMPS_KEPT].key == key;
    return stamped ? sender->stamps[key % STAMPS_KEPT].arrived_ns : rs_now();
}

/* Returns 1 to drop the datagram, or 0 to let ENet have it. */
static int ENET_CALLBACK intercept(ENetHost *enet, ENetEvent *event)
{
    host *self = (host *)event;
    guard_report report;
    const char *fault = guard_inspect(enet->receivedData, enet->receivedDataLength, &report);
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
    }
    if (fault || (!from_peer && !report.connects)) {
        return 1;
    }
    /* With an event set, ENet returns straight after this datagram, before it has acknowledged
     * it. The answer is then not kept waiting, and carries the acknowledgement with it. */
    event->type = EVENT_INTERCEPTED;
    self->unflushed |= report.wants_ack;
    return 0;
}

host *host_create(uint32_t slots)
{
    host *self = calloc(1, sizeof *self + slots * sizeof(slot));
    ENetHost *enet = self ? enet_host_create(NULL, slots, RS_CHANNEL_COUNT, 0, 0) : NULL;
    if (!enet) {
        free(self);
        return NULL;
    }
    enet->intercept = intercept;
    enet->maximumPacketSize = RS_MAX_PACKET;
    enet->maximumWaitingData = MAX_WAITING_BYTES;
    fcntl(enet->socket, F_SETFD, FD_CLOEXEC);
    stamp_enable(&self->clock, enet->socket);
    self->enet = enet;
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
    self->unflushed = true;
    return enet_host_connect(self->enet, &address, RS_CHANNEL_COUNT, 0) != NULL;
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
    self->swept_ns = now_ns;
    return due_ns;
}

void host_service(host *self)
{
    /* It returns -1 for an oversized datagram or a failed send, and works again the next time. */
    enet_host_service(self->enet, &self->event, 0);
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
        open_slot(own, from.peer);
        event->type = HOST_CONNECTED;
        return true;
    }
    if (from.type == ENET_EVENT_TYPE_DISCONNECT) {
        own->open = false;
        event->type = HOST_CLOSED;
        return was_open;
    }
    self->lent = from.packet;
    event->type = HOST_PACKET;
    event->bytes = from.packet->data;
    event->length = from.packet->dataLength;
    event->arrived_ns = arrival_of(own, from.packet);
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
    ((slot *)packet->userData)->unacknowledged--;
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
    return NULL;
}

void host_send(host *self, uint32_t peer, const rs_packet *packet)
{
    slot *own = &self->slots[peer];
    if (!own->open || own->fault || self->enet->peers[peer].state != ENET_PEER_STATE_CONNECTED) {
        return;
    }
    const char *fault = queue_packet(own, &self->enet->peers[peer], packet);
    self->unflushed = true;
    if (packet->close) {
        own->open = false;
        enet_peer_disconnect_later(&self->enet->peers[peer], 0);
    } else if (fault) {
        blame(self, peer, fault);
    }
}

void host_flush(host *self)
{
    bool sends = self->unflushed;
    if (sends) {
        enet_host_flush(self->enet);
        self->unflushed = false;
    }
    /* A sweep gives the exact deadline, but visits every slot. A busy host does without: each of
     * its service calls resends anyway. */
    int64_t now_ns = rs_now();
    if (self->faulted) {
        self->due_ns = now_ns;
    } else if (self->enet->peerCount == 1 || now_ns - self->swept_ns >= SWEEP_EVERY_NS ||
               (!sends && now_ns >= self->due_ns)) {
        self->due_ns = sweep(self, now_ns);
    } else if (sends) {
        self->due_ns = now_ns + RESEND_TICK_NS;
    }
}

int64_t host_deadline(const host *self)
{
    return self->due_ns;
}

struct sockaddr_in host_peer_address(const host *self, uint32_t peer)
{
    ENetAddress address = self->enet->peers[peer].address;
    return (struct sockaddr_in){
        .sin_family = AF_INET, .sin_addr.s_addr = address.host, .sin_port = htons(address.port)};
}
