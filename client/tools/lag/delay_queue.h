/* Datagrams on their way, the one that is due soonest first. */
#ifndef CLIENT_TOOLS_LAG_DELAY_QUEUE_H
#define CLIENT_TOOLS_LAG_DELAY_QUEUE_H

#include "client/tools/link.h"

#include <netinet/in.h>

#define DELAY_QUEUE_MAX_COUNT 65536
#define DELAY_QUEUE_MAX_BYTES ((size_t)32 << 20)

typedef struct {
    int64_t due_ns;
    link_direction direction;
    struct sockaddr_in client;
    size_t length;
    uint8_t bytes[];
} datagram;

/* A binary heap. All zeros is an empty one. */
typedef struct {
    datagram *heap[DELAY_QUEUE_MAX_COUNT];
    size_t count;
    size_t bytes;
} delay_queue;

/* Copies the datagram, or drops it if the queue is full, as a router would. */
void delay_queue_add(delay_queue *self, const datagram *head, const uint8_t *bytes);

int64_t delay_queue_deadline(const delay_queue *self); /* RS_NEVER if it is empty */

/* The first datagram, for the caller to free, or null if none is due by `now_ns`. */
datagram *delay_queue_take(delay_queue *self, int64_t now_ns);

#endif
