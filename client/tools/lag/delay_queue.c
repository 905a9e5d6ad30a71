#include "client/tools/lag/delay_queue.h"

#include "roundsync.h"

#include <stdlib.h>
#include <string.h>

void delay_queue_add(delay_queue *self, const datagram *head, const uint8_t *bytes)
{
    if (self->count == DELAY_QUEUE_MAX_COUNT ||
        self->bytes + head->length > DELAY_QUEUE_MAX_BYTES) {
        return;
    }
    datagram *copy = malloc(sizeof *copy + head->length);
    if (!copy) {
        return;
    }
    *copy = *head;
    memcpy(copy->bytes, bytes, head->length);
    self->bytes += head->length;

    size_t place = self->count++;
    for (; place > 0 && self->heap[(place - 1) / 2]->due_ns > copy->due_ns;
         place = (place - 1) / 2) {
        self->heap[place] = self->heap[(place - 1) / 2];
    }
    self->heap[place] = copy;
}

int64_t delay_queue_deadline(const delay_queue *self)
{
    return self->count ? self->heap[0]->due_ns : RS_NEVER;
}

datagram *delay_queue_take(delay_queue *self, int64_t now_ns)
{
    if (self->count == 0 || self->heap[0]->due_ns > now_ns) {
        return NULL;
    }
    datagram *first = self->heap[0];
    datagram *last = self->heap[--self->count];
    size_t place = 0;
    for (size_t below = 1; below < self->count; place = below, below = 2 * place + 1) {
        if (below + 1 < self->count && self->heap[below + 1]->due_ns < self->heap[below]->due_ns) {
            below++;
        }
        if (last->due_ns <= self->heap[below]->due_ns) {
            break;
        }
        self->heap[place] = self->heap[below];
    }
    self->heap[place] = last;
    self->bytes -= first->length;
    return first;
}
