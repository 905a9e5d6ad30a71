/* rs_clock's two datagrams. docs/clock.md has the layout, which never changes. */
#ifndef CLIENT_CLOCK_DATAGRAM_H
#define CLIENT_CLOCK_DATAGRAM_H

#include "roundsync.h"

typedef struct {
    uint32_t id;           /* the request's */
    int64_t received_ns;   /* t2 */
    int64_t sent_ns;       /* t3 */
    int64_t resolution_ns; /* of the server's clock */
    int64_t interval_ns;   /* between requests, if the server asks for one; not in a datagram */
} clock_reply;

void datagram_write_request(uint32_t id, uint8_t bytes[RS_CLOCK_DATAGRAM]);
void datagram_write_reply(clock_reply reply, uint8_t bytes[RS_CLOCK_DATAGRAM]);

/* False if the bytes are anything else. */
bool datagram_read_request(const void *bytes, size_t length, uint32_t *id);
bool datagram_read_reply(const void *bytes, size_t length, clock_reply *reply);

#endif
