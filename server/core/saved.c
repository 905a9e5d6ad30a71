#include "server/core/saved.h"

#include "server/core/events.h"
#include "server/core/receipts.h"
#include "shared/checks.h"
#include "shared/hash.h"
#include "shared/layout.h"
#include "shared/nanos.h"

#define MAGIC  UINT32_C(0x52535354) /* "RSST" */
#define FORMAT 2

typedef struct {
    uint32_t format;
    int64_t server_ns;
    uint32_t room_count;
} saved_head;

typedef struct {
    char name[RS_NAME_SIZE];
    record *record; /* owned, as is the next */
    buzzer *buzzer;
    int64_t doubt_ns;
    bool is_guess; /* format 1, and the match has been edited in some way since */
    bool is_taken;
} saved_room;

typedef struct {
    restoring *into;
    saved_head head;
    int64_t now_ns; /* by the restored clock */
    queue rooms;    /* of saved_room */
    queue receipts;
} restoration;

static void head_layout(wire *w, saved_head *head)
{
    uint32_t magic = MAGIC;
    wire_u32(w, &magic);
    wire_require(w, magic == MAGIC, "it is not a saved state");
    wire_uint(w, &head->format, 2, UINT16_MAX);
    wire_require(w, head->format >= 1 && head->format <= FORMAT, "its format is unknown");
    wire_i64(w, &head->server_ns, 0, MAX_SERVER_NS);
    wire_uint(w, &head->room_count, head->format == 1 ? 2 : 4, UINT32_MAX);
}

void saved_write(wire *w, const rooms *all, const commands *given, int64_t now_ns)
{
    head_layout(w, &(saved_head){FORMAT, now_ns, rooms_count(all)});
    for (const room *one = NULL; (one = rooms_next(all, one));) {
        room_save(w, one);
    }
    commands_write_receipts(w, given);
}

/* ---- Reading ---- */

static const schedule *schedule_of(const record *match)
{
    return &record_timeline(match)->schedule;
}

/* All that format 1 keeps of a schedule. */
static uint64_t fingerprint(const schedule *phases)
{
    uint64_t hash = hash_text(HASH_START, phases->head.title);
    hash = hash_number(hash, phases->head.rounds);
    hash = hash_number(hash, phases->head.start);
    for (const phase *part = phases->phases; part < phases->phases + phases->head.phase_count;
         part++) {
        hash = hash_text(hash, part->name);
        hash = hash_number(hash, (uint64_t)part->length_ns);
        hash = hash_byte(hash, (uint8_t)part->end);
        hash = hash_byte(hash, (uint8_t)(part->once | part->between << 1));
    }
    return hash;
}

/* It is read into a copy of the room's own record, or of any if the room is gone. */
static rs_result read_room(restoration *self, wire *w, saved_room *saved)
{
    uint64_t saved_fingerprint = 0;
    if (self->head.format == 1) {
        wire_text(w, saved->name, sizeof saved->name);
        wire_u64(w, &saved_fingerprint);
    }
    const room *own = rooms_find(self->into->rooms, saved->name);
    own = own ? own : rooms_next(self->into->rooms, NULL);
    REQUIRE(own, RS_ERR_OTHER_MATCH);
    saved->record = record_copy(room_record(own));
    saved->buzzer = buzzer_create();
    REQUIRE(saved->record && saved->buzzer, RS_ERR_MEMORY);
    if (self->head.format == 1) {
        record_layout_1(w, saved->record);
        receipts_read_1(w, &self->receipts, saved->name, self->head.server_ns);
        buzzer_layout_1(w, saved->buzzer);
        saved->is_guess = saved_fingerprint != fingerprint(schedule_of(saved->record));
    } else {
        record_layout(w, saved->record);
        buzzer_layout(w, saved->buzzer);
        wire_server_time(w, &saved->doubt_ns);
        memcpy(saved->name, schedule_of(saved->record)->head.room, sizeof saved->name);
    }
    return RS_OK;
}

static rs_result read_state(restoration *self, wire w)
{
    head_layout(&w, &self->head);
    REQUIRE(self->head.format <= FORMAT, RS_ERR_NEWER);
    for (uint32_t i = 0; i < self->head.room_count && !w.fault; i++) {
        REQUIRE(queue_push(&self->rooms, &(saved_room){0}), RS_ERR_MEMORY);
        TRY(read_room(self, &w, queue_at(&self->rooms, i)));
    }
    if (self->head.format > 1) {
        receipts_read(&w, &self->receipts);
    }
    REQUIRE(!w.fault && w.used == w.size, RS_ERR_CORRUPT);
    REQUIRE(self->into->elapsed_ns <= MAX_SERVER_NS - self->head.server_ns, RS_ERR_RANGE);
    /* Server time carries on from the save, so every saved time still means what it did. */
    self->now_ns = self->head.server_ns + max_i64(self->into->elapsed_ns, 0);
    return RS_OK;
}

/* ---- Restoring ---- */

/* The match that the room was added with, by the restored clock. It shares the room's phases. */
static description as_added(const restoration *self, const room *added)
{
    description match = {.schedule = *schedule_of(room_record(added))};
    if (match.schedule.head.start == RS_START_AT) {
        int64_t start_ns = record_start(room_record(added)) + (self->now_ns - self->into->now_ns);
        match.start_ns = clamp_i64(start_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    }
    utf8_append(match.source, sizeof match.source, room_source(added));
    return match;
}

static rs_result take_edit(const restoration *self, saved_room *saved, const room *added,
                           char reason[RS_TEXT_SIZE])
{
    description match = as_added(self, added);
    if (schedule_of(saved->record)->head.start == RS_START_AT) {
        match.start_ns = record_start(saved->record);
    }
    record *edited = record_copy(saved->record);
    rs_result result =
        edited ? record_edit(edited, &match, (timing){self->now_ns, self->now_ns}, reason)
               : RS_ERR_MEMORY;
    if (result == RS_OK) {
        record_update(saved->record, edited, self->now_ns);
    } else {
        record_destroy(edited);
    }
    return result;
}

/* Decides what becomes of one room. True if it goes on, under the match that it was added with. */
static bool prepare(const restoration *self, saved_room *saved)
{
    const room *added = saved->name[0] ? rooms_find(self->into->rooms, saved->name) : NULL;
    const timeline *line = record_timeline(saved->record);
    rs_event trouble = {.type = RS_EVENT_UNRESTORED, .result = RS_ERR_OTHER_MATCH};
    saved->is_taken = added && !(saved->is_guess && line->plan.anchors[line->plan.count - 1].step >
                                                        line->schedule.end_step);
    if (self->into->elapsed_ns < 0) {
        record_freeze(saved->record, self->now_ns);
    }
    if (!saved->is_taken) {
        utf8_append(trouble.text, sizeof trouble.text,
                    added ? "it was saved at a phase that its match does not have"
                          : "it was saved, but is no longer one of the rooms");
    } else if (saved->is_guess) {
        utf8_append(trouble.text, sizeof trouble.text,
                    "its match has changed since version 1.0 saved it, so it goes on at the same "
                    "place in the order of phases; check it");
    } else {
        trouble.result = take_edit(self, saved, added, trouble.text);
    }
    if (trouble.result != RS_OK) {
        events_emit(self->into->events, saved->name, self->into->now_ns, &trouble);
    }
    return saved->is_taken && (saved->is_guess || trouble.result == RS_OK);
}

/* Every room begins again by the restored clock, and then the saved ones take their state. Those
 * come first, so that a new file cannot draw away the screens that named no room. */
static void apply(restoration *self)
{
    rooms *all = self->into->rooms;
    for (room *one = NULL; (one = rooms_next(all, one));) {
        description match = as_added(self, one);
        record *fresh = record_create(
            &match, record_timeline(room_record(one))->plan.anchors[0].run, self->now_ns);
        if (fresh) {
            room_restore(one, fresh, NULL, 0, self->now_ns);
        }
    }
    for (size_t i = self->rooms.count; i-- > 0;) {
        saved_room *saved = queue_at(&self->rooms, i);
        if (saved->is_taken) {
            room *one = rooms_find(all, saved->name);
            buzzer_excuse(saved->buzzer, self->head.server_ns, self->now_ns);
            room_restore(one, saved->record, saved->buzzer, saved->doubt_ns, self->now_ns);
            rooms_move_to_front(all, one);
            *saved = (saved_room){0};
        }
    }
    commands_take_receipts(self->into->commands, &self->receipts);
    self->into->now_ns = self->now_ns;
}

rs_result saved_restore(restoring *into, const void *bytes, size_t length)
{
    restoration self = {.into = into,
                        .rooms = queue_make(sizeof(saved_room), SIZE_MAX),
                        .receipts = receipts_make()};
    rs_result result = read_state(&self, wire_reader(bytes, length));
    bool any_goes_on = self.rooms.count == 0;
    for (size_t i = 0; i < self.rooms.count && result == RS_OK; i++) {
        any_goes_on |= prepare(&self, queue_at(&self.rooms, i));
    }
    result = result == RS_OK && !any_goes_on ? RS_ERR_OTHER_MATCH : result;
    if (result == RS_OK) {
        apply(&self);
    }
    for (saved_room left; queue_pop(&self.rooms, &left);) {
        record_destroy(left.record);
        buzzer_destroy(left.buzzer);
    }
    queue_free(&self.rooms);
    queue_free(&self.receipts);
    return result;
}
