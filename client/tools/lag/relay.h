/* Passes datagrams between any number of clients and one server, over a link. */
#ifndef CLIENT_TOOLS_LAG_RELAY_H
#define CLIENT_TOOLS_LAG_RELAY_H

#include "client/tools/link.h"

#include <netinet/in.h>

typedef struct {
    int listener; /* a socket from udp_open */
    int stop;     /* the relay ends when this is readable */
    struct sockaddr_in server;
    const link_model *link;
    uint64_t seed;
} relay_config;

/* False, with errno, if it could not go on. */
bool relay_run(const relay_config *config);

#endif
