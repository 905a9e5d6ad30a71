/* As client/net/connection.h, but over a WebSocket, as a page is. */
#ifndef CLIENT_TOOLS_LOAD_WEB_CONNECTION_H
#define CLIENT_TOOLS_LOAD_WEB_CONNECTION_H

#include "client/net/connection.h"

typedef struct web_connection web_connection;

/* Null if memory has run out, or this build is without the web. */
web_connection *web_connection_open(connection_config config);
void web_connection_close(web_connection *self);
int64_t web_connection_service(web_connection *self);

#endif
