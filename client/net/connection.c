#include "client/net/connection.h"

#include "shared/nanos.h"
#include "shared/os/host.h"

#include <stdlib.h>

struct connection {
    connection_config config;
    server_link *link;
    host *lines[LINK_LINES];
};

static void hang_up(void *user, int line)
{
    connection *self = user;
    host_destroy(self->lines[line]);
    self->lines[line] = NULL;
}

/* A fresh socket also gets past a stale address mapping, or a change of network. */
static void dial(void *user, int line)
{
    connection *self = user;
    host *fresh = self->lines[line] = self->config.server.sin_port ? host_create(1) : NULL;
    if (!fresh || !host_dial(fresh, self->config.server)) {
        hang_up(self, line);
    } else if (self->config.dialled) {
        self->config.dialled(self->config.user, host_socket(fresh));
    }
}

static void hear(void *user, const rs_event *event)
{
    const connection *self = user;
    self->config.hear(self->config.user, event);
}

connection *connection_open(connection_config config)
{
    connection *self = calloc(1, sizeof *self);
    server_link *link = link_create(config.replica, (link_owner){dial, hang_up, hear, self});
    if (!self || !link) {
        link_destroy(link);
        free(self);
        return NULL;
    }
    *self = (connection){.config = config, .link = link};
    return self;
}

void connection_close(connection *self)
{
    if (self) {
        link_destroy(self->link);
        free(self);
    }
}

void connection_aim(connection *self, struct sockaddr_in server)
{
    self->config.server = server;
    link_closed(self->link, 0); /* no attempt has got anywhere, and none need be waited for */
    link_closed(self->link, 1);
}

static void listen_to(connection *self, int line)
{
    host_event event;
    host_service(self->lines[line]);
    while (self->lines[line] && host_next_event(self->lines[line], &event)) {
        if (event.type == HOST_CONNECTED) {
            link_connected(self->link, rs_now());
        } else if (event.type == HOST_PACKET) {
            link_receive(self->link, line, event.bytes, event.length, event.arrived_ns, rs_now());
        } else if (event.type == HOST_CLOSED) {
            link_closed(self->link, line);
        }
    }
}

static void send_packets(connection *self)
{
    int line = link_live_line(self->link);
    rs_packet packet = {.size = sizeof packet};
    while (rs_replica_next_packet(self->config.replica, rs_now(), &packet) == RS_OK) {
        if (line != LINK_NO_LINE) {
            host_send(self->lines[line], 0, &packet);
            host_flush(self->lines[line]); /* sending only queues, and the packet is stamped */
        }
    }
}

int64_t connection_service(connection *self)
{
    for (int line = 0; line < LINK_LINES; line++) {
        if (self->lines[line]) {
            listen_to(self, line);
        }
    }
    send_packets(self);
    link_service(self->link, rs_now());
    int64_t due_ns = link_deadline(self->link);
    for (int line = 0; line < LINK_LINES; line++) {
        if (self->lines[line]) {
            host_flush(self->lines[line]);
            due_ns = min_i64(due_ns, host_deadline(self->lines[line]));
        }
    }
    return due_ns;
}

int connection_socket(const connection *self, int line)
{
    return self->lines[line] ? host_socket(self->lines[line]) : -1;
}
