/* A server's address as it is typed or pasted:
 *
 *     address = [scheme "://"] host [":" port] ["/" path] ["?" query] ["#" fragment] */
#ifndef SHARED_CLI_TYPED_ADDRESS_H
#define SHARED_CLI_TYPED_ADDRESS_H

#include "roundsync.h"
#include "shared/cli/report.h"

typedef struct {
    char server[272];        /* HOST or HOST:PORT, for rs_client_config */
    char room[RS_NAME_SIZE]; /* from a link's ?room=NAME, or empty */
} typed_address;

/* A refusal never quotes the fragment, where a link to the desk has its secret. */
bool typed_address_parse(const char *text, typed_address *address, problem *why);

#endif
