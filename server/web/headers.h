/* The little of HTTP that libmicrohttpd leaves to be parsed here. */
#ifndef SERVER_WEB_HEADERS_H
#define SERVER_WEB_HEADERS_H

#include <stdbool.h>

#define HEADERS_ACCEPT_SIZE 29

/* Does a list such as "br, gzip;q=0.5" name the token, in any case, with a weight above zero? */
bool headers_list_has(const char *list, const char *token);

/* The Sec-WebSocket-Accept for a Sec-WebSocket-Key. False unless that is 16 bytes in base 64. */
bool headers_accept_key(const char *key, char accept[HEADERS_ACCEPT_SIZE]);

#endif
