#include "server/core/change.h"

#include "server/core/table.h"
#include "shared/checks.h"
#include "shared/hash.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <stdlib.h>

static const char *name_in(const description *match)
{
    return match->schedule.head.room;
}

static rs_result check_names_differ(const change *self)
{
    table seen = {0};
    table_node *nodes = calloc(self->count + 1, sizeof *nodes);
    rs_result result = nodes ? RS_OK : RS_ERR_MEMORY;
    for (size_t i = 0; i < self->count && result == RS_OK; i++) {
        const char *name = name_in(&self->matches[i]);
        uint64_t key = hash_text(HASH_START, name);
        for (const table_node *node = NULL; (node = table_find(&seen, key, node));) {
            result =
                strcmp(name_in(&self->matches[node - nodes]), name) == 0 ? RS_ERR_MATCH : result;
        }
        table_add(&seen, &nodes[i], key);
    }
    table_free(&seen);
    free(nodes);
    return result;
}

rs_result change_from_matches(change *self, const rs_match *const *matches, size_t count,
                              int64_t now_ns)
{
    *self = (change){.command.type = RS_COMMAND_RELOAD};
    REQUIRE(count < SIZE_MAX / sizeof(description), RS_ERR_RANGE);
    self->matches = calloc(count + 1, sizeof(description));
    REQUIRE(self->matches, RS_ERR_MEMORY);
    for (size_t i = 0; i < count; i++) {
        TRY(description_from_match(&self->matches[self->count++], matches[i], now_ns));
    }
    return check_names_differ(self);
}

void change_free(change *self)
{
    while (self->count > 0) {
        schedule_free(&self->matches[--self->count].schedule);
    }
    free(self->matches);
    self->matches = NULL;
}

static room *next_concerned(const change *self, const rooms *all, const room *after)
{
    if (self->command.all_rooms) {
        return rooms_next(all, after);
    }
    return after ? NULL : rooms_find(all, self->room);
}

int64_t change_last_effect(const change *self, const rooms *all, int64_t now_ns)
{
    int64_t last_ns = now_ns;
    for (const room *one = NULL; (one = next_concerned(self, all, one));) {
        const plan *points = &record_timeline(room_record(one))->plan;
        last_ns = max_i64(last_ns, points->anchors[points->count - 1].at_ns);
    }
    return last_ns;
}

static void drop_drafts(const change *self, const rooms *all)
{
    for (room *one = NULL; (one = next_concerned(self, all, one));) {
        room_end_draft(one, false, 0);
    }
}

static rs_result draft_edit(const change *self, const rooms *all, timing when,
                            char words[RS_TEXT_SIZE])
{
    for (size_t i = 0; i < self->count; i++) {
        room *one = rooms_find(all, name_in(&self->matches[i]));
        rs_result result = one ? room_draft_edit(one, &self->matches[i], when, words) : RS_OK;
        if (result != RS_OK) {
            drop_drafts(self, all);
            return result;
        }
    }
    return RS_OK;
}

static undoable latest_undoable(const rooms *all)
{
    undoable latest = {0};
    for (const room *one = NULL; (one = rooms_next(all, one));) {
        undoable own = record_undoable(room_record(one));
        latest = own.command && own.given_ns >= latest.given_ns ? own : latest;
    }
    return latest;
}

/* A command to all rooms may not have moved this one, whose own earlier command is then no part of
 * taking it back. */
static bool was_spared(const room *one, undoable undone)
{
    undoable own = record_undoable(room_record(one));
    return undone.all_rooms && !(own.all_rooms && own.given_ns == undone.given_ns);
}

static void add_remark(char words[RS_TEXT_SIZE], const room *about, bool took, const char *remark)
{
    const char *const parts[] = {words[0] ? "; " : "", took ? "in '" : "not in '", room_name(about),
                                 "': ", remark};
    for (size_t i = 0; remark[0] && i < sizeof parts / sizeof parts[0]; i++) {
        utf8_append(words, RS_TEXT_SIZE, parts[i]);
    }
}

/* A room that has finished, say, does not keep the others from pausing. */
static rs_result draft_everywhere(const change *self, const rooms *all, timing when,
                                  char words[RS_TEXT_SIZE])
{
    undoable undone = self->command.type == RS_COMMAND_UNDO ? latest_undoable(all) : (undoable){0};
    rs_result outcome = RS_ERR_ROOM;
    for (room *one = NULL; (one = rooms_next(all, one));) {
        if (!was_spared(one, undone)) {
            char remark[RS_TEXT_SIZE] = "";
            rs_result result = room_draft_command(one, &self->command, when, remark);
            add_remark(words, one, result == RS_OK, remark);
            outcome = outcome == RS_OK ? RS_OK : result;
        }
    }
    return outcome;
}

rs_result change_draft(const change *self, const rooms *all, timing when, char words[RS_TEXT_SIZE])
{
    room *one = rooms_find(all, self->room);
    REQUIRE(one || self->command.all_rooms, RS_ERR_ROOM);
    if (self->matches) {
        return draft_edit(self, all, when, words);
    }
    return self->command.all_rooms ? draft_everywhere(self, all, when, words)
                                   : room_draft_command(one, &self->command, when, words);
}

void change_end(const change *self, rooms *all, bool adopt, int64_t now_ns)
{
    bool lists_all = adopt && self->matches && self->command.all_rooms;
    for (room *one = next_concerned(self, all, NULL), *next; one; one = next) {
        next = next_concerned(self, all, one);
        if (!room_end_draft(one, adopt, now_ns) && lists_all) {
            rooms_close(all, one);
        }
    }
    for (size_t i = 0; lists_all && i < self->count; i++) {
        rooms_open(all, &self->matches[i], now_ns); /* it refuses those that are there already */
    }
}
