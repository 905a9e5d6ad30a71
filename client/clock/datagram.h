/* rs_clock's two datagrams. docs/clock.md has the layout, which never changes. */
#ifndef CLIENT_CLOCK_DATAGRAM_H
#define CLIENT_CLOCK_DATAGRAM_H

#include "roundsync.h"

typedef enum {
    DATAGRAM_REQUEST = 0x5253433f, /* "RSC?" */
    DATAGRAM_REPLY = 0x52534321    /* "RSC!" */
} datagram_tag;

/* A request is a reply left blank, so that an answer to a forged address amplifies nothing. */
typedef struct {
    uint32_t id;           /* the request's */
    int64_t received_ns;   /* t2 */
    int64_t sent_ns;       /* t3 */
    int64_t resolution_ns; /* of the server's clock */
    int64_t interval_ns;   /* between requests, if the server asks for one; not in a datagram */
} clock_reply;

void datagram_write(datagram_tag tag, clock_reply fields, uint8_t bytes[RS_CLOCK_DATAGRAM]);

/* False if the bytes are anything else. */
bool datagram_read(datagram_tag tag, const void *bytes, size_t length, clock_reply *fields);

#endif
