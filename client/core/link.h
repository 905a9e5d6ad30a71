/* Keeps a replica in touch with its server: when to give up on a connection, and when to dial
 * again.
 *
 * A server that has been restarted, or no longer knows our address, ends the connection as soon as
 * it hears from us, and we dial at once. Silence is another matter: the server is probably just
 * slow, and a crowd that dialled again would make it slower. So silence is waited out for some
 * seconds, though not for the minutes that a transport would take.
 *
 * There are two lines. A new connection is tried on one beside the old one on the other, and
 * whichever the server speaks on first is kept. Times are the replica's local times. */
#ifndef CLIENT_CORE_LINK_H
#define CLIENT_CORE_LINK_H

#include "roundsync.h"

#define LINK_LINES   2
#define LINK_NO_LINE (-1)

/* These are called from inside the link, and must not call back into it. */
typedef struct {
    void (*dial)(void *user, int line);    /* if that fails at once, do nothing */
    void (*hang_up)(void *user, int line); /* once for each dial; report no more of that one */
    void (*hear)(void *user, const rs_event *event); /* each of the replica's events */
    void *user;
} link_owner;

typedef struct server_link server_link;

/* Null if memory has run out. The replica must outlive it. */
server_link *link_create(rs_replica *replica, link_owner owner);

/* Hangs up. It takes null. */
void link_destroy(server_link *self);

/* What the transport reports. link_receive stands for rs_replica_receive. */
void link_connected(server_link *self, int64_t now_ns);
rs_result link_receive(server_link *self, int line, const void *bytes, size_t length,
                       int64_t arrived_ns, int64_t now_ns);
void link_closed(server_link *self, int line);

/* After any report, after a command, and at the deadline: send the replica's packets on the live
 * line, or throw them away if there is none, and then call link_service. */
int link_live_line(const server_link *self);
void link_service(server_link *self, int64_t now_ns);

/* The replica's deadline, or its own if that is sooner. */
int64_t link_deadline(const server_link *self);

#endif
