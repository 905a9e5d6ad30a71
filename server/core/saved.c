/* The saved state. Users keep these bytes, so every later release must read format 1 as it is. */
#include "server/core/authority.h"

#include "server/core/course.h"
#include "shared/checks.h"
#include "shared/hash.h"
#include "shared/nanos.h"

#include <string.h>

#define MAGIC  UINT32_C(0x52535354) /* "RSST" */
#define FORMAT 1

typedef struct {
    uint32_t format;
    int64_t server_ns;
    uint32_t room_count;
} saved_head;

typedef struct {
    char name[RS_NAME_SIZE];
    uint64_t fingerprint;
    int64_t start_ns;
    room_record record;
    ballot ranking;
} saved_room;

/* Labels, warnings and the buzzer are left out: mending one does not make it another match. */
static uint64_t fingerprint(const schedule *match)
{
    uint64_t hash = hash_text(HASH_START, match->head.title);
    hash = hash_number(hash, match->head.rounds);
    hash = hash_number(hash, match->head.start);
    for (const phase *part = match->phases; part < match->phases + match->head.phase_count;
         part++) {
        hash = hash_text(hash, part->name);
        hash = hash_number(hash, (uint64_t)part->length_ns);
        hash = hash_byte(hash, (uint8_t)part->end);
        hash = hash_byte(hash, (uint8_t)(part->once | part->between << 1));
    }
    return hash;
}

static void head_layout(wire *w, saved_head *head)
{
    uint32_t magic = MAGIC;
    wire_uint(w, &magic, 4, UINT32_MAX);
    wire_require(w, magic == MAGIC, "it is not a saved state");
    wire_uint(w, &head->format, 2, UINT16_MAX);
    wire_require(w, head->format == FORMAT, "its format is unknown");
    wire_i64(w, &head->server_ns, 0, MAX_SERVER_NS);
    wire_uint(w, &head->room_count, 2, RS_MAX_ROOMS);
}

static void room_layout(wire *w, saved_room *saved)
{
    room_record *record = &saved->record;
    wire_text(w, saved->name, sizeof saved->name);
    wire_u64(w, &saved->fingerprint);
    wire_server_time(w, &saved->start_ns);
    wire_plan(w, &record->course);
    wire_notice(w, &record->notice);
    wire_uint(w, &record->receipt_count, 1, MAX_RECEIPTS);
    for (uint32_t i = 0; i < record->receipt_count; i++) {
        wire_u64(w, &record->receipts[i].client_id);
        wire_u64(w, &record->receipts[i].sequence);
    }
    wire_ranking(w, &saved->ranking.ranking);
    saved->ranking.presses = saved->ranking.ranking.count;
    for (uint32_t i = 0; i < saved->ranking.presses; i++) {
        wire_u64(w, &saved->ranking.client_ids[i]);
    }
}

static void write_room(wire *w, const rs_authority *self, const room *place, int64_t now_ns)
{
    const ballot *latest = room_ranking(place, now_ns);
    saved_room saved = {
        .fingerprint = fingerprint(&place->match),
        .start_ns = place->start_ns,
        .record = place == self->save.order.room ? self->save.record : place->record,
    };
    if (latest) {
        saved.ranking = *latest;
    }
    memcpy(saved.name, place->match.head.room, sizeof saved.name);
    room_layout(w, &saved);
}

rs_result rs_authority_save(const rs_authority *authority, int64_t now_ns, void *buffer,
                            size_t capacity, size_t *length)
{
    REQUIRE(authority && length && (buffer || capacity == 0), RS_ERR_NULL);
    saved_head head = {.format = FORMAT, .room_count = authority->room_count};
    TRY(authority_to_server_time(authority, now_ns, &head.server_ns));
    REQUIRE(head.server_ns >= authority->given_ns, RS_ERR_BACKWARDS);
    wire w = wire_writer(buffer, capacity);
    head_layout(&w, &head);
    for (uint32_t i = 0; i < authority->room_count; i++) {
        write_room(&w, authority, authority->rooms[i], head.server_ns);
    }
    *length = w.used;
    REQUIRE(w.used <= capacity, RS_ERR_BUFFER);
    return w.fault ? RS_ERR_RANGE : RS_OK;
}

/* Takes the reader by value, so that the rooms can be read again once all are known to be good. */
static rs_result check_rooms(const rs_authority *self, wire w, uint32_t count)
{
    bool seen[RS_MAX_ROOMS] = {false};
    uint32_t matched = 0;
    for (uint32_t i = 0; i < count && !w.fault; i++) {
        saved_room saved = {0};
        room_layout(&w, &saved);
        for (uint32_t j = 0; j < self->room_count; j++) {
            const schedule *match = &self->rooms[j]->match;
            if (!seen[j] && strcmp(match->head.room, saved.name) == 0) {
                seen[j] = true;
                matched += saved.fingerprint == fingerprint(match);
            }
        }
    }
    REQUIRE(!w.fault && w.used == w.size, RS_ERR_CORRUPT);
    return matched == count && count == self->room_count ? RS_OK : RS_ERR_OTHER_MATCH;
}

static void restore_room(rs_authority *self, wire *w, bool paused)
{
    saved_room saved = {0};
    room_layout(w, &saved);
    room *place = authority_find_room(self, saved.name);
    place->start_ns = saved.start_ns;
    place->record = saved.record;
    place->ballots[saved.ranking.ranking.round % 2] = saved.ranking;
    place->watch_due_ns = self->now_ns;
    if (paused) {
        course_freeze(&place->record.course, &place->match, self->now_ns);
    }
}

rs_result rs_authority_restore(rs_authority *authority, const void *bytes, size_t length,
                               int64_t elapsed_ns, int64_t now_ns)
{
    REQUIRE(authority && bytes, RS_ERR_NULL);
    REQUIRE(authority->connections == 0 && authority->save.stage == SAVE_IDLE, RS_ERR_ORDER);
    wire w = wire_reader(bytes, length);
    saved_head head = {0};
    head_layout(&w, &head);
    REQUIRE(head.format <= FORMAT, RS_ERR_NEWER);
    TRY(check_rooms(authority, w, head.room_count));
    REQUIRE(elapsed_ns <= MAX_SERVER_NS - head.server_ns, RS_ERR_RANGE);
    TRY(authority_set_time(authority, now_ns));

    /* Server time carries on from the save, so every saved time still means what it did. */
    authority->now_ns = head.server_ns + max_i64(elapsed_ns, 0);
    authority->given_ns = authority->now_ns;
    authority->origin_ns = now_ns - authority->now_ns;
    for (uint32_t i = 0; i < head.room_count; i++) {
        restore_room(authority, &w, elapsed_ns < 0);
    }
    orders_save_by(authority, authority->now_ns);
    return RS_OK;
}
