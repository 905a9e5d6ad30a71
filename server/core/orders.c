/* A command's way from an operator to the screens: authenticated, applied once, and, if the
 * authority is durable, stored before anyone hears of it. */
#include "server/core/authority.h"

#include "server/core/course.h"
#include "shared/checks.h"
#include "shared/command.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

/* A running match is saved this often, for a restart that cannot tell how long it was away. */
#define SAVE_EVERY_NS (10 * RS_SECOND)

/* The lead is stretched by what the last save took, up to this. */
#define MAX_DISK_ALLOWANCE_NS (2 * RS_SECOND)

static void conclude(rs_authority *self, const order *given, rs_result result)
{
    peer *sender = given->sender;
    if (!sender) {
        if (given->room->start_ordered && result == RS_ERR_SAVE) {
            room_hold_start(self, given->room, SAVE_EVERY_NS);
        }
        given->room->start_ordered = false;
    } else if (sender->stage == PEER_JOINED && sender->connection == given->connection) {
        sender->answer = result;
        sender->answer_sequence = given->command.sequence;
        outbox_owe(self, sender, OWE_ANSWER);
    }
    rs_event event = {.type = RS_EVENT_COMMAND,
                      .command = given->command.type,
                      .value = given->command.value,
                      .result = result};
    const char *reason = result == RS_ERR_SAVE ? self->save.failure : rs_strerror(result);
    utf8_append(event.text, sizeof event.text, result == RS_OK ? given->command.text : reason);
    memcpy(event.name, given->name, sizeof event.name);
    authority_emit(self, given->room, &event);
}

static bool was_applied(const order *given)
{
    const room_record *record = &given->room->record;
    for (uint32_t i = 0; i < record->receipt_count && given->sender; i++) {
        if (record->receipts[i].client_id == given->client_id &&
            record->receipts[i].sequence == given->command.sequence) {
            return true;
        }
    }
    return false;
}

static void keep_receipt(room_record *record, const order *given)
{
    if (record->receipt_count == MAX_RECEIPTS) {
        record->receipt_count--;
        memmove(record->receipts, record->receipts + 1, record->receipt_count * sizeof(receipt));
    }
    record->receipts[record->receipt_count++] =
        (receipt){given->client_id, given->command.sequence};
}

/* Works out the room's record after the command, and leaves the room as it is. */
static rs_result draft(const rs_authority *self, const order *given, room_record *record)
{
    const room *place = given->room;
    course_context context = {.match = &place->match,
                              .start_ns = place->start_ns,
                              .now_ns = self->now_ns + self->save.took_ns,
                              .lead_ns = self->config.lead_ns};
    *record = place->record;
    if (given->sender) {
        keep_receipt(record, given);
    }
    if (given->command.type != RS_COMMAND_MESSAGE) {
        return course_steer(&record->course, context, given->command.type, given->command.value);
    }
    record->notice.at_ns = context.now_ns + context.lead_ns;
    memcpy(record->notice.text, given->command.text, sizeof record->notice.text);
    return RS_OK;
}

static void begin_save(rs_authority *self)
{
    self->save.stage = SAVE_WANTED;
    self->save.began_ns = self->now_ns;
    self->save.due_ns = RS_NEVER;
}

static rs_result execute(rs_authority *self, const order *given)
{
    bool repeated = was_applied(given);
    rs_result result = repeated ? RS_OK : draft(self, given, &self->save.record);
    if (result == RS_OK && !repeated) {
        if (self->config.durable) {
            self->save.order = *given;
            begin_save(self);
            return RS_OK;
        }
        room_adopt(self, given->room, &self->save.record);
    }
    conclude(self, given, result);
    return result;
}

rs_result orders_submit(rs_authority *self, const order *given)
{
    if (!self->config.durable) {
        return execute(self, given);
    }
    if (!queue_push(&self->orders, given)) {
        conclude(self, given, RS_ERR_BUSY);
        return RS_ERR_BUSY;
    }
    authority_wake(self, self->now_ns);
    return RS_OK;
}

/* Takes the same time wherever the two differ. */
static bool same_signature(const uint8_t *a, const uint8_t *b)
{
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < RS_SIGNATURE_SIZE; i++) {
        difference |= a[i] ^ b[i];
    }
    return difference == 0;
}

static bool is_authentic(const rs_authority *self, const peer *from, const msg_command *command)
{
    if (!self->config.sign || command->sequence <= from->last_sequence) {
        return false;
    }
    signing_context context = {.challenge = {self->config.epoch, from->connection},
                               .client_id = from->client_id,
                               .room = from->room->match.head.room};
    uint8_t expected[RS_SIGNATURE_SIZE];
    command_sign(command, context, self->config.sign, self->config.key, expected);
    return same_signature(expected, command->signature);
}

void orders_receive(rs_authority *self, peer *from, const msg_command *command)
{
    order given = {.room = from->room,
                   .command = *command,
                   .sender = from,
                   .connection = from->connection,
                   .client_id = from->client_id};
    memcpy(given.name, from->name, sizeof given.name);
    if (!is_authentic(self, from, command)) {
        conclude(self, &given, RS_ERR_KEY);
        return;
    }
    from->last_sequence = command->sequence;
    orders_submit(self, &given);
}

void orders_save_by(rs_authority *self, int64_t at_ns)
{
    self->save.due_ns = min_i64(self->save.due_ns, at_ns);
    authority_wake(self, at_ns);
}

int64_t orders_run_timers(rs_authority *self)
{
    order next;
    while (self->save.stage == SAVE_IDLE && queue_pop(&self->orders, &next)) {
        execute(self, &next);
    }
    if (self->config.durable && self->save.stage == SAVE_IDLE &&
        self->now_ns >= self->save.due_ns) {
        begin_save(self);
    }
    return self->config.durable && self->save.stage == SAVE_IDLE ? self->save.due_ns : RS_NEVER;
}

static bool any_room_moves(const rs_authority *self)
{
    for (uint32_t i = 0; i < self->room_count; i++) {
        const room *place = self->rooms[i];
        anchor then = timeline_at(&place->match, &place->record.course, self->save.began_ns);
        if (timeline_next_change(&place->record.course, &then) != RS_NEVER ||
            timeline_state(&place->match, &then) == RS_STATE_OVERTIME) {
            return true;
        }
    }
    return false;
}

rs_result rs_authority_saved(rs_authority *authority, const char *failure, int64_t now_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    saving *save = &authority->save;
    REQUIRE(save->stage == SAVE_WRITING, RS_ERR_ORDER);
    TRY(authority_set_time(authority, now_ns));
    save->stage = SAVE_IDLE;
    save->took_ns = min_i64(authority->now_ns - save->began_ns, MAX_DISK_ALLOWANCE_NS);
    if (failure) {
        save->failure[0] = '\0';
        utf8_append(save->failure, sizeof save->failure, failure);
    } else if (save->order.room) {
        room_adopt(authority, save->order.room, &save->record);
    }
    if (save->order.room) {
        conclude(authority, &save->order, failure ? RS_ERR_SAVE : RS_OK);
        save->order.room = NULL;
    }
    if (failure || any_room_moves(authority)) {
        orders_save_by(authority, authority->now_ns + SAVE_EVERY_NS);
    }
    authority_wake(authority, authority->now_ns);
    return RS_OK;
}
