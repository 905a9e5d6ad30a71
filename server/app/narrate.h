/* Puts what happens at the server into the journal's words and events. */
#ifndef SERVER_APP_NARRATE_H
#define SERVER_APP_NARRATE_H

#include "server/app/journal.h"

#include <netinet/in.h>

void narrate_listening(journal *log, struct sockaddr_in address, uint16_t web_port,
                       int64_t local_ns, int64_t server_ns);

/* `from` is the address of the event's peer, if it has one. */
void narrate_event(journal *log, const rs_event *event, struct sockaddr_in from);

/* A datagram was dropped. `from` is null unless that also cost a peer its connection. */
void narrate_fault(journal *log, const char *fault, const struct sockaddr_in *from);

#endif
