#include "client/core/link.h"

#include "shared/nanos.h"

#include <stdlib.h>

/* A transport knocks again by itself. Giving an attempt up sooner would undo a busy server's work.
 */
#define ATTEMPT_NS (3 * RS_SECOND)

/* Once the handshake is done, the server is there, however slow the network. */
#define GREETING_WITHIN_NS (5 * RS_SECOND)

/* After a connection has ended, so that a server that turns us away is not pestered. */
#define PAUSE_NS (500 * RS_MILLISECOND)

struct server_link {
    rs_replica *replica;
    link_owner owner;
    bool in_use[LINK_LINES];
    int spoken;        /* the line that the server spoke on last; the other is for attempts */
    int64_t redial_ns; /* no new attempt before this */
    bool refused;
};

static void hang_up(server_link *self, int line)
{
    if (self->in_use[line]) {
        self->in_use[line] = false;
        self->owner.hang_up(self->owner.user, line);
    }
}

server_link *link_create(rs_replica *replica, link_owner owner)
{
    server_link *self = calloc(1, sizeof *self);
    if (self) {
        *self = (server_link){.replica = replica, .owner = owner};
    }
    return self;
}

void link_destroy(server_link *self)
{
    for (int line = 0; self && line < LINK_LINES; line++) {
        hang_up(self, line);
    }
    free(self);
}

void link_connected(server_link *self, int64_t now_ns)
{
    self->redial_ns = now_ns + GREETING_WITHIN_NS;
}

void link_closed(server_link *self, int line, int64_t now_ns)
{
    hang_up(self, line);
    self->redial_ns = now_ns + PAUSE_NS;
}

static void take_events(server_link *self, int64_t now_ns)
{
    rs_event event;
    event.size = sizeof event;
    while (rs_replica_next_event(self->replica, now_ns, &event) == RS_OK) {
        if (event.type == RS_EVENT_DROPPED || event.type == RS_EVENT_REFUSED) {
            self->refused = event.type == RS_EVENT_REFUSED;
            link_closed(self, self->spoken, now_ns);
        }
        self->owner.hear(self->owner.user, &event);
    }
}

rs_result link_receive(server_link *self, int line, const void *bytes, size_t length,
                       int64_t arrived_ns, int64_t now_ns)
{
    hang_up(self, !line);
    self->spoken = line;
    self->redial_ns = 0;
    rs_result result = rs_replica_receive(self->replica, bytes, length, arrived_ns);
    take_events(self, now_ns);
    return result;
}

int link_live_line(const server_link *self)
{
    return self->in_use[self->spoken] ? self->spoken : LINK_NO_LINE;
}

static int64_t dial_deadline(const server_link *self)
{
    int64_t overdue_ns = self->in_use[self->spoken] ? rs_replica_overdue(self->replica) : 0;
    return self->refused ? RS_NEVER : max_i64(self->redial_ns, overdue_ns);
}

void link_service(server_link *self, int64_t now_ns)
{
    take_events(self, now_ns);
    if (now_ns >= dial_deadline(self)) {
        int line = !self->spoken;
        hang_up(self, line);
        self->in_use[line] = true;
        self->redial_ns = now_ns + ATTEMPT_NS;
        self->owner.dial(self->owner.user, line);
    }
}

int64_t link_deadline(const server_link *self)
{
    return min_i64(rs_replica_deadline(self->replica), dial_deadline(self));
}
