#include "server/app/loop.h"

#include "server/app/narrate.h"
#include "shared/nanos.h"
#include "shared/os/wait.h"

#include <unistd.h>

/* A broadcast goes out this many packets at a time. Each brings back an acknowledgement, so it is
 * well below what a turn can read: otherwise time requests would queue up behind those. */
#define SEND_BATCH 16

/* The hosts' timers are rounded up to this, so that many share one wake-up. */
#define TIMER_GRID_NS (10 * RS_MILLISECOND)

/* What a ready descriptor is, if it is not a host's index. */
#define SOURCE_STOP   UINT32_MAX
#define SOURCE_STORE  (UINT32_MAX - 1)
#define SOURCE_HANGUP (UINT32_MAX - 2)

typedef struct {
    server *parts;
    int sources;
    int64_t hosts_due_ns;
    bool stopping;
    bool saves_fail;
} loop;

static void flush(loop *self, host *which)
{
    host_flush(which);
    self->hosts_due_ns = min_i64(self->hosts_due_ns, host_deadline(which));
}

/* Sends up to `most` packets. A run of them for one peer shares a datagram, but a time reply
 * leaves at once, for it has just been stamped. */
static void send_packets(loop *self, int most)
{
    const listener *port = &self->parts->port;
    rs_packet packet = {.size = sizeof packet};
    host *last = NULL;
    while (most-- > 0 &&
           rs_authority_next_packet(self->parts->authority, rs_now(), &packet) == RS_OK) {
        host *next = port->hosts[packet.peer / port->slots];
        host_send(next, packet.peer % port->slots, &packet);
        if (packet.channel == RS_CHANNEL_TIME) {
            flush(self, next);
        }
        if (last && last != next) {
            flush(self, last);
        }
        last = next;
    }
    if (last) {
        flush(self, last);
    }
}

static void pass_on(loop *self, uint32_t first_peer, const host_event *event)
{
    server *parts = self->parts;
    uint32_t peer = first_peer + event->peer;
    if (event->type == HOST_PACKET) {
        rs_authority_receive(parts->authority, peer, event->bytes, event->length,
                             event->arrived_ns);
    } else if (event->type == HOST_CONNECTED) {
        rs_authority_connect(parts->authority, peer, rs_now());
    } else if (event->type == HOST_JUNK) {
        narrate_fault(parts->log, event->fault, NULL);
    } else {
        struct sockaddr_in from = listener_peer_address(&parts->port, peer);
        if (event->fault) {
            narrate_fault(parts->log, event->fault, &from);
        }
        rs_authority_disconnect(parts->authority, peer);
    }
}

static void serve_host(loop *self, uint32_t index)
{
    const listener *port = &self->parts->port;
    host *which = port->hosts[index];
    host_event event;
    int packets = 0;
    host_service(which);
    while (host_next_event(which, &event)) {
        pass_on(self, index * port->slots, &event);
        packets++;
    }
    /* Time replies come out first, so this many covers all that were just asked for. */
    send_packets(self, packets);
    flush(self, which);
}

static void serve_due_hosts(loop *self, int64_t now_ns)
{
    const listener *port = &self->parts->port;
    self->hosts_due_ns = RS_NEVER;
    for (uint32_t i = 0; i < port->count; i++) {
        if (now_ns >= host_deadline(port->hosts[i])) {
            serve_host(self, i);
        }
        self->hosts_due_ns = min_i64(self->hosts_due_ns, host_deadline(port->hosts[i]));
    }
}

static int64_t hosts_deadline(const loop *self)
{
    int64_t due_ns = self->hosts_due_ns;
    return due_ns == RS_NEVER ? RS_NEVER : due_ns - due_ns % TIMER_GRID_NS + TIMER_GRID_NS;
}

static void finish_save(loop *self)
{
    const char *failure = store_finish(self->parts->state);
    rs_authority_saved(self->parts->authority, failure, rs_now());
    if (failure && !self->saves_fail) {
        journal_warn(self->parts->log, "%s; commands are refused until it can be", failure);
    } else if (!failure && self->saves_fail) {
        journal_warn(self->parts->log, "the state can be saved again");
    }
    self->saves_fail = failure != NULL;
}

static void take_events(loop *self)
{
    server *parts = self->parts;
    rs_event event;
    event.size = sizeof event;
    while (rs_authority_next_event(parts->authority, rs_now(), &event) == RS_OK) {
        if (event.type == RS_EVENT_SAVE) {
            store_begin(parts->state, parts->authority);
        } else if (event.type == RS_EVENT_RELOAD) {
            parts->reload(parts->user);
        } else {
            narrate_event(parts->log, &event, listener_peer_address(&parts->port, event.peer));
        }
    }
}

static int64_t next_deadline(const loop *self)
{
    int64_t due_ns = min_i64(rs_authority_deadline(self->parts->authority), hosts_deadline(self));
    return min_i64(due_ns, journal_summarise(self->parts->log, rs_now()));
}

static void serve_source(loop *self, uint32_t source)
{
    if (source == SOURCE_STOP) {
        self->stopping = true;
    } else if (source == SOURCE_HANGUP) {
        bell_silence(self->parts->hangup);
        self->parts->reload(self->parts->user);
    } else if (source == SOURCE_STORE) {
        finish_save(self);
    } else {
        serve_host(self, source);
    }
}

/* Level-triggered, one datagram from each ready host in turn: a flood at one cannot starve the
 * others, and nothing that ENet leaves unread is forgotten. */
static void take_turn(loop *self)
{
    uint32_t ready[WAIT_SET_BATCH];
    size_t count = wait_set_take(self->sources, next_deadline(self), ready);
    for (size_t i = 0; i < count; i++) {
        serve_source(self, ready[i]);
    }
    int64_t now_ns = rs_now();
    if (now_ns >= hosts_deadline(self)) {
        serve_due_hosts(self, now_ns);
    }
    send_packets(self, SEND_BATCH);
    take_events(self);
}

static bool watch(const loop *self, int descriptor, uint32_t source)
{
    return wait_set_put(self->sources, descriptor, WAIT_INPUT, source);
}

bool loop_run(server *parts)
{
    loop self = {.parts = parts, .sources = wait_set_open(), .hosts_due_ns = RS_NEVER};
    bool watching = watch(&self, parts->stop, SOURCE_STOP) &&
                    (!parts->reload || watch(&self, parts->hangup, SOURCE_HANGUP)) &&
                    (!parts->state || watch(&self, store_descriptor(parts->state), SOURCE_STORE));
    for (uint32_t i = 0; i < parts->port.count && watching; i++) {
        watching = watch(&self, host_socket(parts->port.hosts[i]), i);
    }
    while (watching && !self.stopping) {
        take_turn(&self);
    }
    if (self.sources >= 0) {
        close(self.sources);
    }
    return watching;
}
