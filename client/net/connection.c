#include "client/net/connection.h"

#include "client/core/replica.h"
#include "shared/nanos.h"

connection connection_make(rs_replica *replica, struct sockaddr_in server)
{
    return (connection){.replica = replica, .server = server};
}

static void hang_up(host **which)
{
    host_destroy(*which);
    *which = NULL;
}

void connection_close(connection *self)
{
    hang_up(&self->live);
    hang_up(&self->attempt);
}

/* Takes events until there are none or the connection is over. True if the server has spoken. */
static bool listen_to(connection *self, host **which)
{
    bool spoke = false;
    host_event event;
    host_service(*which);
    while (*which && host_next_event(*which, &event)) {
        if (event.type == HOST_CONNECTED) {
            self->redial_ns = rs_now() + GREETING_WITHIN_NS;
        } else if (event.type == HOST_PACKET) {
            spoke = true;
            self->redial_ns = 0;
            rs_replica_receive(self->replica, event.bytes, event.length, event.arrived_ns);
        }
        if (event.type == HOST_CLOSED || (spoke && !self->replica->session.open)) {
            hang_up(which);
            self->redial_ns = rs_now() + PAUSE_NS;
        }
    }
    return spoke;
}

static void receive(connection *self)
{
    if (self->live && listen_to(self, &self->live)) {
        hang_up(&self->attempt);
    }
    if (self->attempt && listen_to(self, &self->attempt)) {
        hang_up(&self->live);
        self->live = self->attempt;
        self->attempt = NULL;
    }
}

static int64_t dial_deadline(const connection *self)
{
    if (self->replica->refused) {
        return RS_NEVER;
    }
    return max_i64(self->redial_ns, self->live ? rs_replica_overdue(self->replica) : 0);
}

/* A fresh socket also gets past a stale address mapping, or a change of network. */
static void dial(connection *self, int64_t now_ns)
{
    hang_up(&self->attempt);
    self->redial_ns = now_ns + ATTEMPT_NS;
    self->dials++;
    self->attempt = host_create(1);
    if (self->attempt && !host_dial(self->attempt, self->server)) {
        hang_up(&self->attempt);
    }
}

static void flush(host *which)
{
    if (which) {
        host_flush(which);
    }
}

void connection_service(connection *self)
{
    receive(self);
    rs_packet packet = {.size = sizeof packet};
    while (rs_replica_next_packet(self->replica, rs_now(), &packet) == RS_OK) {
        if (self->live) {
            host_send(self->live, 0, &packet);
            host_flush(self->live); /* sending only queues, and the packet is already stamped */
        }
    }
    int64_t now_ns = rs_now();
    if (now_ns >= dial_deadline(self)) {
        dial(self, now_ns);
    }
    flush(self->live);
    flush(self->attempt);
}

int64_t connection_deadline(const connection *self)
{
    int64_t due_ns = min_i64(rs_replica_deadline(self->replica), dial_deadline(self));
    due_ns = min_i64(due_ns, self->live ? host_deadline(self->live) : RS_NEVER);
    return min_i64(due_ns, self->attempt ? host_deadline(self->attempt) : RS_NEVER);
}

void connection_sockets(const connection *self, int sockets[CONNECTION_SOCKETS])
{
    sockets[0] = self->live ? host_socket(self->live) : -1;
    sockets[1] = self->attempt ? host_socket(self->attempt) : -1;
}
