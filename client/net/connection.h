/* Keeps a replica in touch with its server over ENet, and dials again when it falls silent.
 *
 * ENet is silent for half a minute about a dead server, so the deadlines are our own. A new
 * connection is tried beside the old one, and whichever the server speaks on first is kept. */
#ifndef CLIENT_NET_CONNECTION_H
#define CLIENT_NET_CONNECTION_H

#include "shared/os/host.h"

#define CONNECTION_SOCKETS 2

/* An attempt knocks twice a second. Giving it up sooner would undo a busy server's work. */
#define ATTEMPT_NS (3 * RS_SECOND)

/* After a connection has ended, so that a server that turns us away is not pestered. */
#define PAUSE_NS (500 * RS_MILLISECOND)

/* Once the handshake is done, the server is there, however slow the link. */
#define GREETING_WITHIN_NS (5 * RS_SECOND)

typedef struct {
    rs_replica *replica; /* not owned */
    struct sockaddr_in server;
    host *live;
    host *attempt;
    int64_t redial_ns; /* no new attempt before this */
    uint32_t dials;    /* each has a fresh socket */
} connection;

connection connection_make(rs_replica *replica, struct sockaddr_in server);
void connection_close(connection *self);

/* Call it when a socket is readable, at the deadline, and after giving the replica a command. */
void connection_service(connection *self);

int64_t connection_deadline(const connection *self);
void connection_sockets(const connection *self, int sockets[CONNECTION_SOCKETS]); /* -1: none */

#endif
