/* --web: opens the TCP port beside the UDP one, and shows people the way there. */
#ifndef SERVER_APP_PAGES_H
#define SERVER_APP_PAGES_H

#include "server/app/journal.h"
#include "server/app/options.h"
#include "server/web/web.h"

/* `udp` is the address that the ENet hosts are bound to. Null, with the reason, on failure. */
web *pages_open(const server_options *options, struct sockaddr_in udp, problem *why);

void pages_announce(const web *pages, const server_options *options, struct sockaddr_in udp,
                    journal *log);

#endif
