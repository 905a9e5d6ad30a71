#include "server/core/receipts.h"

#include "shared/hash.h"
#include "shared/layout.h"

/* A client gives up on a command after 5 s. However many others come meanwhile, it is remembered.
 */
#define KEPT_FOR_NS      (30 * RS_SECOND)
#define LEAST_KEPT       256
#define MOST_KEPT        65536
#define KEPT_IN_FORMAT_1 64

queue receipts_make(void)
{
    return queue_make(sizeof(receipt), MOST_KEPT);
}

receipt receipt_make(uint64_t client_id, uint64_t sequence, const char *room, int64_t now_ns)
{
    return (receipt){client_id, sequence, hash_text(HASH_START, room), now_ns};
}

bool receipts_hold(const queue *self, const receipt *wanted)
{
    for (size_t i = 0; i < self->count; i++) {
        const receipt *kept = queue_at(self, i);
        if (kept->sequence == wanted->sequence && kept->client_id == wanted->client_id &&
            kept->room == wanted->room) {
            return true;
        }
    }
    return false;
}

void receipts_add(queue *self, const receipt *added)
{
    while (self->count >= LEAST_KEPT &&
           ((const receipt *)queue_at(self, 0))->at_ns < added->at_ns - KEPT_FOR_NS) {
        queue_pop(self, NULL);
    }
    queue_push_over(self, added);
}

static receipt receipt_layout(wire *w, receipt kept)
{
    wire_u64(w, &kept.client_id);
    wire_u64(w, &kept.sequence);
    wire_u64(w, &kept.room);
    wire_server_time(w, &kept.at_ns);
    return kept;
}

void receipts_write(wire *w, const queue *self, const receipt *pending)
{
    uint32_t count = (uint32_t)self->count + (pending != NULL);
    wire_u32(w, &count);
    for (uint32_t i = 0; i < count; i++) {
        receipt_layout(w, pending && i == self->count ? *pending
                                                      : *(const receipt *)queue_at(self, i));
    }
}

void receipts_read(wire *w, queue *self)
{
    uint32_t count = 0;
    wire_u32(w, &count);
    for (uint32_t i = 0; i < count && !w->fault; i++) {
        receipt kept = receipt_layout(w, (receipt){0});
        queue_push_over(self, &kept);
    }
}

void receipts_read_1(wire *w, queue *self, const char *room, int64_t saved_ns)
{
    uint32_t count = 0;
    wire_uint(w, &count, 1, KEPT_IN_FORMAT_1);
    for (uint32_t i = 0; i < count; i++) {
        receipt kept = receipt_make(0, 0, room, saved_ns);
        wire_u64(w, &kept.client_id);
        wire_u64(w, &kept.sequence);
        queue_push_over(self, &kept);
    }
}
