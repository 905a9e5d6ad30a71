/* One ENet host: a UDP socket and its peers, guarded, with true arrival times.
 *
 * When the socket is readable or the deadline has come: host_service, then host_next_event until
 * it returns false, then any host_send, then host_flush.
 *
 * A host that does not dial tells a peer whom it does not know to leave, and lets a newcomer
 * displace a guest (see rs_packet) when its slots run out. It sends no pings: time requests show
 * that both sides are alive. */
#ifndef SHARED_OS_HOST_H
#define SHARED_OS_HOST_H

#include "roundsync.h"

#include <netinet/in.h>

typedef struct host host;

typedef enum {
    HOST_CONNECTED,
    HOST_PACKET,
    HOST_CLOSED, /* by the peer; or, with a `fault`, for that reason */
    HOST_JUNK    /* a datagram from no peer was dropped for a `fault` */
} host_event_type;

typedef struct {
    host_event_type type;
    uint32_t peer;
    const void *bytes; /* valid until the next host_next_event */
    size_t length;
    int64_t arrived_ns;
    const char *fault;
} host_event;

/* Null, with errno set, if no socket or memory could be had. */
host *host_create(uint32_t slots);

/* Tells every peer, without waiting for an answer. */
void host_destroy(host *self);

int host_socket(const host *self);

/* The server becomes peer 0. */
bool host_dial(host *self, struct sockaddr_in server);

/* Resends what is due, and reads one datagram. */
void host_service(host *self);
bool host_next_event(host *self, host_event *event);

/* Queues the packet. A peer that cannot take it is closed, with an event. */
void host_send(host *self, uint32_t peer, const rs_packet *packet);
void host_flush(host *self);

/* ENet resends only when it is called, and does not say when that should be. */
int64_t host_deadline(const host *self);

struct sockaddr_in host_peer_address(const host *self, uint32_t peer);

#endif
