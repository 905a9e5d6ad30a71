/* A replica's link to its server, over ENet. */
#ifndef CLIENT_NET_CONNECTION_H
#define CLIENT_NET_CONNECTION_H

#include "client/core/link.h"

#include <netinet/in.h>

typedef struct {
    rs_replica *replica;                             /* must outlive the connection */
    struct sockaddr_in server;                       /* or zeros, until connection_aim */
    void (*hear)(void *user, const rs_event *event); /* each of the replica's events */
    void (*dialled)(void *user, int socket); /* each new socket, before its use; may be null */
    void *user;
} connection_config;

typedef struct connection connection;

/* Null if memory has run out. */
connection *connection_open(connection_config config);
void connection_close(connection *self);

void connection_aim(connection *self, struct sockaddr_in server);

/* Call it when a socket is readable, at the deadline that it returned, and after giving the replica
 * a command. */
int64_t connection_service(connection *self);

/* -1 while the line is not in use. */
int connection_socket(const connection *self, int line);

#endif
