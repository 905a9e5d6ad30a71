/* The ENet hosts that serve one UDP port.
 *
 * An ENet host stops at 4,095 peers, and visits them all to find a resend. So a large server is
 * many small hosts on one port, and the kernel deals the clients out among them by their address.
 */
#ifndef SERVER_APP_LISTENER_H
#define SERVER_APP_LISTENER_H

#include "shared/cli/report.h"
#include "shared/os/host.h"

/* A transport has about so many slots more than there are seats: room in which a full server can
 * say so, and let its operator in. */
#define GUEST_SLOTS 256

typedef struct {
    struct sockaddr_in address; /* as bound */
    uint32_t slots;             /* of each host; peer number = host * slots + slot */
    uint32_t count;
    host **hosts;
    bool small_buffers; /* the kernel granted less receive buffer than a crowd needs */
} listener;

/* Call listener_close whether or not it succeeds. */
bool listener_open(listener *self, const char *bind_to, uint16_t port, uint32_t max_clients,
                   problem *why);
void listener_close(listener *self);

/* How many peer numbers it uses. */
uint32_t listener_peers(const listener *self);

struct sockaddr_in listener_peer_address(const listener *self, uint32_t peer);

#endif
