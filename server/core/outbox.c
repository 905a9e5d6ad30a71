#include "server/core/outbox.h"

#include "shared/list.h"

#include <stdlib.h>

typedef struct posting {
    struct posting *next;
    owed kind;
    message letter;
} posting;

typedef struct {
    list in_line; /* while it is owed anything */
    unsigned owed;
    uint64_t connection;
    posting *posted;
} slot;

struct outbox {
    list line;
    slot slots[];
};

outbox *outbox_create(uint32_t peers)
{
    outbox *self = calloc(1, sizeof *self + peers * sizeof(slot));
    if (self) {
        list_init(&self->line);
    }
    return self;
}

void outbox_destroy(outbox *self)
{
    while (self && !outbox_is_empty(self)) {
        outbox_reset(self, (uint32_t)(ITEM_OF(self->line.next, slot, in_line) - self->slots), 0);
    }
    free(self);
}

void outbox_reset(outbox *self, uint32_t peer, uint64_t connection)
{
    slot *own = &self->slots[peer];
    for (posting *next; own->posted; own->posted = next) {
        next = own->posted->next;
        free(own->posted);
    }
    list_remove(&own->in_line);
    *own = (slot){.connection = connection};
}

/* A refusal goes ahead of the others, for it frees a slot. */
void outbox_owe(outbox *self, uint32_t peer, unsigned what)
{
    slot *own = &self->slots[peer];
    if (!own->owed) {
        (what == OWE_REFUSAL ? list_prepend : list_append)(&self->line, &own->in_line);
    }
    own->owed |= what;
}

/* Where the posting of this kind is linked in, or else the end. */
static posting **find_posting(slot *own, owed kind)
{
    posting **link = &own->posted;
    while (*link && (*link)->kind != kind) {
        link = &(*link)->next;
    }
    return link;
}

bool outbox_post(outbox *self, uint32_t peer, uint64_t connection, owed kind, const message *letter)
{
    slot *own = &self->slots[peer];
    posting **link = find_posting(own, kind);
    if (own->connection != connection || (!*link && !(*link = calloc(1, sizeof(posting))))) {
        return false;
    }
    (*link)->kind = kind;
    (*link)->letter = *letter;
    outbox_owe(self, peer, kind);
    return true;
}

const message *outbox_posted(outbox *self, uint32_t peer, owed kind)
{
    const posting *posted = *find_posting(&self->slots[peer], kind);
    return posted ? &posted->letter : NULL;
}

bool outbox_is_empty(const outbox *self)
{
    return list_is_empty(&self->line);
}

owed outbox_next(outbox *self, uint32_t *peer, message *letter)
{
    if (outbox_is_empty(self)) {
        return 0;
    }
    slot *own = ITEM_OF(self->line.next, slot, in_line);
    owed first = own->owed & -own->owed;
    own->owed &= ~(unsigned)first;
    if (!own->owed) {
        list_remove(&own->in_line);
    }
    posting **link = find_posting(own, first);
    posting *posted = *link;
    if (posted) {
        *letter = posted->letter;
        *link = posted->next;
        free(posted);
    }
    *peer = (uint32_t)(own - self->slots);
    return first;
}
