/* The link to a server's pages, as text and as a QR code. */
#ifndef SHARED_CLI_WEB_LINK_H
#define SHARED_CLI_WEB_LINK_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define QR_MOST_MODULES 105 /* on a side: enough for any web_link */
#define QR_MARGIN       4   /* the light modules that a camera needs all round */

typedef struct {
    char text[640];
    bool local; /* it opens on this machine alone */
} web_link;

typedef struct {
    int side; /* with the margin */
    bool dark[QR_MOST_MODULES][QR_MOST_MODULES];
} qr_code;

/* "http://HOST:PORT/", to which a page and a query may be appended. Any ":PORT" in `host` is left
 * out. A phone can use no loopback or any-address host, so that becomes this machine's LAN address,
 * if it has one and the pages are not served on `loopback` alone. */
web_link web_link_make(const char *host, uint16_t port, bool loopback);

/* Adds `before`, such as "?room=", and then the bytes as a link must have them. */
void web_link_append(char *link, size_t size, const char *before, const void *bytes, size_t length);

/* False if the text is too long, or this build is without the web. */
bool qr_code_make(qr_code *code, const char *text);

#endif
