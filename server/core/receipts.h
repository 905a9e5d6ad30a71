/* Proof that a command was applied, in case its answer is lost and it is sent again. */
#ifndef SERVER_CORE_RECEIPTS_H
#define SERVER_CORE_RECEIPTS_H

#include "shared/queue.h"
#include "shared/wire.h"

typedef struct {
    uint64_t client_id;
    uint64_t sequence;
    uint64_t room; /* a hash of its name */
    int64_t at_ns;
} receipt;

queue receipts_make(void);
receipt receipt_make(uint64_t client_id, uint64_t sequence, const char *room, int64_t now_ns);
bool receipts_hold(const queue *self, const receipt *wanted);
void receipts_add(queue *self, const receipt *added);

/* `pending`, if it is not null, is written as if it had been added. */
void receipts_write(wire *w, const queue *self, const receipt *pending);
void receipts_read(wire *w, queue *self);

/* Format 1 keeps them with each room. */
void receipts_read_1(wire *w, queue *self, const char *room, int64_t saved_ns);

#endif
