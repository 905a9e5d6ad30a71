/* Both directions take the same path: from the kernel's receive stamp, through one queue, to one
 * timer. So the relay's own lateness adds to the round trip, but favours neither way. */
#include "client/tools/lag/relay.h"

#include "client/tools/lag/delay_queue.h"
#include "client/tools/lag/udp.h"
#include "roundsync.h"
#include "shared/nanos.h"
#include "shared/os/clock.h"
#include "shared/os/wait.h"

#include <errno.h>
#include <stdlib.h>
#include <sys/timerfd.h>
#include <unistd.h>

#define MAX_SESSIONS    1000 /* fits the usual limit of 1,024 open files */
#define SESSION_IDLE_NS (60 * RS_SECOND)

/* What woke the relay. Any other value is a session's index. */
enum {
    SOURCE_LISTENER = MAX_SESSIONS,
    SOURCE_TIMER,
    SOURCE_STOP
};

/* The server tells clients apart by their addresses, so each gets a socket of its own. */
typedef struct {
    struct sockaddr_in client;
    int upstream;
    int64_t used_ns; /* 0 if the slot is free */
} session;

typedef struct {
    relay_config config;
    rng random;
    int64_t began_ns;
    int64_t swept_ns;
    int sources;
    int timer;
    session sessions[MAX_SESSIONS];
    delay_queue queue;
    udp_arrival arrival;
} relay;

/* ---- Sessions ------------------------------------------------------------------------------ */

static void close_session(session *slot)
{
    if (slot->used_ns) {
        close(slot->upstream);
        slot->used_ns = 0;
    }
}

static void close_sessions_idle_since(relay *self, int64_t since_ns)
{
    for (size_t i = 0; i < MAX_SESSIONS; i++) {
        if (self->sessions[i].used_ns < since_ns) {
            close_session(&self->sessions[i]);
        }
    }
}

static session *find_session(relay *self, const struct sockaddr_in *client)
{
    for (session *slot = self->sessions; slot < self->sessions + MAX_SESSIONS; slot++) {
        if (slot->used_ns && udp_same_address(&slot->client, client)) {
            return slot;
        }
    }
    return NULL;
}

/* Takes a free slot, or else the one that has been quiet for longest. */
static session *open_session(relay *self, const struct sockaddr_in *client, int64_t now_ns)
{
    uint32_t index = 0;
    for (uint32_t i = 1; i < MAX_SESSIONS; i++) {
        index = self->sessions[i].used_ns < self->sessions[index].used_ns ? i : index;
    }
    session *slot = &self->sessions[index];
    close_session(slot);
    int upstream = udp_open(0);
    if (upstream < 0) {
        return NULL;
    }
    *slot = (session){.client = *client, .upstream = upstream, .used_ns = now_ns};
    if (!wait_set_add(self->sources, upstream, index)) {
        close_session(slot);
        return NULL;
    }
    return slot;
}

/* ---- Datagrams ----------------------------------------------------------------------------- */

static void delay_arrival(relay *self, session *slot, link_direction direction)
{
    const udp_arrival *arrival = &self->arrival;
    slot->used_ns = arrival->arrived_ns;
    int64_t delay_ns = link_delay_ns(self->config.link, &self->random, direction,
                                     arrival->arrived_ns - self->began_ns);
    if (delay_ns != LINK_DROPPED) {
        datagram head = {.due_ns = arrival->arrived_ns + delay_ns,
                         .direction = direction,
                         .client = slot->client,
                         .length = arrival->length};
        delay_queue_add(&self->queue, &head, arrival->bytes);
    }
}

static void receive_from_client(relay *self)
{
    udp_arrival *arrival = &self->arrival;
    if (!udp_receive(self->config.listener, arrival)) {
        return;
    }
    session *slot = find_session(self, &arrival->sender);
    slot = slot ? slot : open_session(self, &arrival->sender, arrival->arrived_ns);
    if (slot) {
        delay_arrival(self, slot, LINK_UP);
    }
}

/* The socket is not connected, so a server that is down raises no error on it. */
static void receive_from_server(relay *self, session *slot)
{
    if (slot->used_ns && udp_receive(slot->upstream, &self->arrival) &&
        udp_same_address(&self->arrival.sender, &self->config.server)) {
        delay_arrival(self, slot, LINK_DOWN);
    }
}

static void send_due(relay *self, int64_t now_ns)
{
    for (datagram *due; (due = delay_queue_take(&self->queue, now_ns)); free(due)) {
        const session *slot = find_session(self, &due->client);
        if (slot && due->direction == LINK_UP) {
            udp_send(slot->upstream, &self->config.server, due->bytes, due->length);
        } else if (slot) {
            udp_send(self->config.listener, &slot->client, due->bytes, due->length);
        }
    }
}

/* ---- The loop ------------------------------------------------------------------------------ */

/* A timerfd has no slack, where a wait's deadline has 50 us or more. Setting it also clears it. */
static bool set_timer(relay *self)
{
    int64_t wake_ns = min_i64(delay_queue_deadline(&self->queue), self->swept_ns + SESSION_IDLE_NS);
    struct itimerspec when = {.it_value = clock_to_timespec(wake_ns)};
    return timerfd_settime(self->timer, TFD_TIMER_ABSTIME, &when, NULL) == 0;
}

static bool serve(relay *self)
{
    while (set_timer(self)) {
        uint32_t ready[WAIT_SET_BATCH];
        size_t count = wait_set_take(self->sources, RS_NEVER, ready);
        for (size_t i = 0; i < count; i++) {
            uint32_t source = ready[i];
            if (source == SOURCE_STOP) {
                return true;
            }
            if (source == SOURCE_LISTENER) {
                receive_from_client(self);
            } else if (source != SOURCE_TIMER) {
                receive_from_server(self, &self->sessions[source]);
            }
        }
        int64_t now_ns = rs_now();
        send_due(self, now_ns);
        if (now_ns >= self->swept_ns + SESSION_IDLE_NS) {
            close_sessions_idle_since(self, self->swept_ns);
            self->swept_ns = now_ns;
        }
    }
    return false;
}

bool relay_run(const relay_config *config)
{
    relay *self = calloc(1, sizeof *self);
    if (!self) {
        return false;
    }
    self->config = *config;
    self->random = (rng){config->seed};
    self->began_ns = self->swept_ns = rs_now();
    self->sources = wait_set_open();
    self->timer = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC);
    bool served = self->sources >= 0 && self->timer >= 0 &&
                  wait_set_add(self->sources, self->timer, SOURCE_TIMER) &&
                  wait_set_add(self->sources, config->listener, SOURCE_LISTENER) &&
                  wait_set_add(self->sources, config->stop, SOURCE_STOP) && serve(self);
    int cause = errno;
    close_sessions_idle_since(self, RS_NEVER);
    while (self->queue.count) {
        free(delay_queue_take(&self->queue, RS_NEVER));
    }
    close(self->timer);
    close(self->sources);
    free(self);
    errno = cause;
    return served;
}
