#include "server/core/rooms.h"

#include "server/core/table.h"
#include "shared/checks.h"
#include "shared/hash.h"
#include "shared/utf8.h"

#include <stdlib.h>

typedef struct {
    table_node by_name;
    list in_order;
    room *room;
} entry;

struct rooms {
    room_outlets outlets;
    table names;
    list open;
    list closed;
    uint64_t next_run;
};

rooms *rooms_create(outbox *to_peers, queue *events, uint64_t epoch)
{
    rooms *self = calloc(1, sizeof *self);
    if (self) {
        *self = (rooms){.outlets = {.outbox = to_peers, .events = events}, .next_run = epoch};
        list_init(&self->outlets.behind);
        list_init(&self->open);
        list_init(&self->closed);
    }
    return self;
}

static room *take_first(list *from)
{
    if (list_is_empty(from)) {
        return NULL;
    }
    entry *first = ITEM_OF(list_take_first(from), entry, in_order);
    room *taken = first->room;
    free(first);
    return taken;
}

void rooms_destroy(rooms *self)
{
    if (!self) {
        return;
    }
    for (room *next; (next = take_first(&self->open)) || (next = take_first(&self->closed));) {
        room_destroy(next);
    }
    table_free(&self->names);
    timers_free(&self->outlets.timers);
    free(self);
}

rs_result description_from_match(description *self, const rs_match *match, int64_t now_ns)
{
    *self = (description){0};
    TRY(schedule_from_match(&self->schedule, match));
    if (match->size == sizeof *match && match->source) {
        utf8_append(self->source, sizeof self->source, match->source);
    }
    if (match->start == RS_START_AT) {
        self->start_ns = match->start_ns;
        REQUIRE(self->start_ns >= now_ns - RS_MAX_LENGTH &&
                    self->start_ns <= now_ns + RS_MAX_LENGTH,
                RS_ERR_RANGE);
    }
    return RS_OK;
}

static entry *find_entry(const rooms *self, const char *name)
{
    if (!name || !name[0]) {
        return list_is_empty(&self->open) ? NULL : ITEM_OF(self->open.next, entry, in_order);
    }
    uint64_t key = hash_text(HASH_START, name);
    for (table_node *node = NULL; (node = table_find(&self->names, key, node));) {
        entry *found = ITEM_OF(node, entry, by_name);
        if (strcmp(room_name(found->room), name) == 0) {
            return found;
        }
    }
    return NULL;
}

rs_result rooms_open(rooms *self, const description *match, int64_t now_ns)
{
    const char *name = match->schedule.head.room;
    REQUIRE(!find_entry(self, name), RS_ERR_MATCH);
    entry *added = calloc(1, sizeof *added);
    REQUIRE(added, RS_ERR_MEMORY);
    added->room = room_create(&self->outlets, match, self->next_run, now_ns);
    if (!added->room) {
        free(added);
        return RS_ERR_MEMORY;
    }
    /* No two rooms share a run, so that a client which is moved sees a new one. */
    self->next_run += UINT64_C(1) << 40;
    table_add(&self->names, &added->by_name, hash_text(HASH_START, name));
    list_append(&self->open, &added->in_order);
    return RS_OK;
}

void rooms_close(rooms *self, const room *which)
{
    entry *found = find_entry(self, room_name(which));
    table_remove(&self->names, &found->by_name);
    list_remove(&found->in_order);
    list_append(&self->closed, &found->in_order);
}

room *rooms_take_closed(rooms *self)
{
    return take_first(&self->closed);
}

room *rooms_find(const rooms *self, const char *name)
{
    const entry *found = find_entry(self, name);
    return found ? found->room : NULL;
}

room *rooms_next(const rooms *self, const room *after)
{
    list *node = after ? find_entry(self, room_name(after))->in_order.next : self->open.next;
    return node == &self->open ? NULL : ITEM_OF(node, entry, in_order)->room;
}

uint32_t rooms_count(const rooms *self)
{
    return (uint32_t)self->names.count;
}

void rooms_move_to_front(rooms *self, const room *which)
{
    entry *found = find_entry(self, room_name(which));
    list_remove(&found->in_order);
    list_prepend(&self->open, &found->in_order);
}

room *rooms_next_due(const rooms *self, int64_t now_ns)
{
    return room_next_due(&self->outlets, now_ns);
}

void rooms_catch_up(rooms *self, int64_t now_ns)
{
    room_catch_up(&self->outlets, now_ns);
}

int64_t rooms_deadline(const rooms *self)
{
    const timer *first = timers_first(&self->outlets.timers);
    return first ? first->due_ns : RS_NEVER;
}
