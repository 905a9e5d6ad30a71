/* Names to IPv4 addresses, which are all that ENet speaks. A lookup may block. With RS_ERR_RESOLVE,
 * errno is EAGAIN if a later one may succeed. */
#ifndef SHARED_OS_ADDRESS_H
#define SHARED_OS_ADDRESS_H

#include "roundsync.h"

#include <netinet/in.h>

rs_result address_lookup(const char *name, uint16_t port, struct sockaddr_in *address);

/* "HOST" or "HOST:PORT". A null or empty host is 127.0.0.1. */
rs_result address_parse(const char *text, struct sockaddr_in *address);

static inline bool address_is_loopback(struct in_addr address)
{
    return ntohl(address.s_addr) >> IN_CLASSA_NSHIFT == IN_LOOPBACKNET;
}

#endif
