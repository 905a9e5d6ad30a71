#include "server/core/commands.h"

#include "server/core/events.h"
#include "server/core/receipts.h"
#include "shared/checks.h"
#include "shared/command.h"
#include "shared/nanos.h"

#include <stdlib.h>

#define MAX_WAITING 64

/* A running match is saved this often, for a restart that cannot tell how long it was away. */
#define SAVE_EVERY_NS (10 * RS_SECOND)

/* The lead is stretched by what the last save took, up to this. */
#define MAX_DISK_ALLOWANCE_NS (2 * RS_SECOND)

/* Of something that the game is asked for by an event. */
typedef enum {
    IDLE,
    WANTED, /* the event has yet to be taken */
    ASKED
} stage;

struct commands {
    const rs_authority_config *config;
    rooms *rooms;
    outbox *outbox;
    queue *events;
    queue waiting; /* of request */
    queue receipts;

    stage save;
    int64_t save_due_ns;
    int64_t save_began_ns;
    int64_t save_took_ns;
    request storing;         /* what waits for the disk; of type 0 if nothing does */
    char note[RS_TEXT_SIZE]; /* on that */

    stage reload;
    request reloading; /* the command that asked for it */
};

commands *commands_create(const rs_authority_config *config, rooms *all, outbox *to_peers,
                          queue *events)
{
    commands *self = calloc(1, sizeof *self);
    if (self) {
        *self = (commands){.config = config,
                           .rooms = all,
                           .outbox = to_peers,
                           .events = events,
                           .waiting = queue_make(sizeof(request), MAX_WAITING),
                           .receipts = receipts_make()};
    }
    return self;
}

void commands_destroy(commands *self)
{
    if (!self) {
        return;
    }
    do {
        change_free(&self->storing.change);
    } while (queue_pop(&self->waiting, &self->storing));
    queue_free(&self->waiting);
    queue_free(&self->receipts);
    free(self);
}

/* `words` are the reason for a refusal, or a note. */
static rs_result conclude(commands *self, request *given, rs_result result, const char *words,
                          int64_t now_ns)
{
    const msg_command *command = &given->change.command;
    const sender *from = &given->sender;
    words = words[0] || result == RS_OK ? words : rs_strerror(result);
    if (from->connection) {
        message answer = {.type = MSG_ANSWER,
                          .outcome = {.sequence = command->sequence, .result = result}};
        utf8_append(answer.outcome.text, sizeof answer.outcome.text, words);
        outbox_post(self->outbox, from->peer, from->connection, OWE_ANSWER, &answer);
    }
    rs_event event = {.type = RS_EVENT_COMMAND,
                      .command = command->type,
                      .value = command->value,
                      .result = result};
    utf8_append(event.text, sizeof event.text, result == RS_OK ? command->text : words);
    utf8_append(event.note, sizeof event.note, result == RS_OK ? words : "");
    memcpy(event.name, from->name, sizeof event.name);
    events_emit(self->events, command->all_rooms ? "" : given->change.room, now_ns, &event);
    change_free(&given->change);
    return result;
}

void commands_refuse(commands *self, request *given, rs_result result, const char *reason,
                     int64_t now_ns)
{
    conclude(self, given, result, reason, now_ns);
}

static receipt receipt_for(const request *given, int64_t now_ns)
{
    return receipt_make(given->sender.client_id, given->change.command.sequence, given->change.room,
                        now_ns);
}

static void adopt(commands *self, request *given, const char *note, int64_t now_ns)
{
    if (given->sender.connection) {
        receipt proof = receipt_for(given, now_ns);
        receipts_add(&self->receipts, &proof);
    }
    change_end(&given->change, self->rooms, true, now_ns);
    conclude(self, given, RS_OK, note, now_ns);
}

/* A room's commands within an eighth of a lead share one instant and one anchor. So no flood of
 * them can have more than nine pending, and none needs to be refused. A message has no anchor. */
static timing effect_time(const commands *self, const change *wanted, int64_t now_ns)
{
    int64_t lead_ns = self->config->lead_ns;
    int64_t full_lead_ns = now_ns + self->save_took_ns + lead_ns;
    int64_t last_ns = change_last_effect(wanted, self->rooms, now_ns);
    bool shares =
        wanted->command.type != RS_COMMAND_MESSAGE && last_ns > full_lead_ns - lead_ns / 8;
    return (timing){.given_ns = now_ns, .at_ns = shares ? last_ns : full_lead_ns};
}

static void begin_save(commands *self, int64_t now_ns)
{
    self->save = WANTED;
    self->save_began_ns = now_ns;
    self->save_due_ns = RS_NEVER;
}

static rs_result ask_for_reload(commands *self, request *given, int64_t now_ns)
{
    if (!self->config->reloads) {
        return conclude(self, given, RS_ERR_UNSUPPORTED, "", now_ns);
    }
    if (self->reload != IDLE) {
        return conclude(self, given, RS_ERR_BUSY, "another reload is under way", now_ns);
    }
    self->reload = WANTED;
    self->reloading = *given;
    return RS_OK;
}

static rs_result execute(commands *self, request *given, int64_t now_ns)
{
    const change *wanted = &given->change;
    receipt proof = receipt_for(given, now_ns);
    if (given->sender.connection && receipts_hold(&self->receipts, &proof)) {
        return conclude(self, given, RS_OK, "", now_ns);
    }
    if (wanted->command.type == RS_COMMAND_RELOAD && !wanted->matches) {
        return ask_for_reload(self, given, now_ns);
    }
    timing when = effect_time(self, wanted, now_ns);
    self->note[0] = '\0';
    rs_result result = change_draft(wanted, self->rooms, when, self->note);
    if (result != RS_OK) {
        return conclude(self, given, result, self->note, now_ns);
    }
    if (self->config->durable) {
        self->storing = *given;
        begin_save(self, now_ns);
    } else {
        adopt(self, given, self->note, now_ns);
    }
    return RS_OK;
}

rs_result commands_submit(commands *self, request *given, int64_t now_ns)
{
    rs_command_type type = given->change.command.type;
    if (!command_is_operators(type)) {
        return conclude(self, given, type > RS_COMMAND_RELOAD ? RS_ERR_UNSUPPORTED : RS_ERR_RANGE,
                        "", now_ns);
    }
    if (!self->config->durable) {
        return execute(self, given, now_ns);
    }
    return queue_push(&self->waiting, given) ? RS_OK
                                             : conclude(self, given, RS_ERR_BUSY, "", now_ns);
}

static bool is_only_for(const request *given, const char *name)
{
    const change *wanted = &given->change;
    bool asks_for_reload = wanted->command.type == RS_COMMAND_RELOAD && !wanted->matches;
    return wanted->command.type && !wanted->command.all_rooms && !asks_for_reload &&
           strcmp(wanted->room, name) == 0;
}

void commands_forget_room(commands *self, const char *name, int64_t now_ns)
{
    if (is_only_for(&self->storing, name)) {
        conclude(self, &self->storing, RS_ERR_ROOM, "", now_ns);
        self->storing.change.command.type = RS_COMMAND_NONE;
    }
    request next;
    for (size_t left = self->waiting.count; left > 0 && queue_pop(&self->waiting, &next); left--) {
        if (is_only_for(&next, name)) {
            conclude(self, &next, RS_ERR_ROOM, "", now_ns);
        } else {
            queue_push(&self->waiting, &next);
        }
    }
}

void commands_claim_reload(commands *self, request *reload)
{
    if (self->reload != IDLE) {
        self->reload = IDLE;
        reload->sender = self->reloading.sender;
        reload->change.command.sequence = self->reloading.change.command.sequence;
        memcpy(reload->change.room, self->reloading.change.room, sizeof reload->change.room);
    }
}

rs_event_type commands_next_event(commands *self)
{
    if (self->reload == WANTED) {
        self->reload = ASKED;
        return RS_EVENT_RELOAD;
    }
    if (self->save == WANTED) {
        self->save = ASKED;
        return RS_EVENT_SAVE;
    }
    return 0;
}

/* ---- The disk ---- */

void commands_save_by(commands *self, int64_t at_ns)
{
    self->save_due_ns = min_i64(self->save_due_ns, at_ns);
}

bool commands_are_saving(const commands *self)
{
    return self->save == ASKED;
}

bool commands_are_idle(const commands *self)
{
    return self->save == IDLE;
}

static bool any_room_moves(const commands *self)
{
    for (const room *one = NULL; (one = rooms_next(self->rooms, one));) {
        position then = timeline_at(record_timeline(room_record(one)), self->save_began_ns);
        if (position_next_change(&then) != RS_NEVER || then.state == RS_STATE_OVERTIME) {
            return true;
        }
    }
    return false;
}

static void refuse_unstored(commands *self, request *given, const char *failure, int64_t now_ns)
{
    const room *meant = rooms_find(self->rooms, given->change.room);
    change_end(&given->change, self->rooms, false, now_ns);
    if (meant && given->change.command.type == RS_COMMAND_START && !given->sender.connection) {
        room_miss_start(meant);
    }
    conclude(self, given, RS_ERR_SAVE, failure, now_ns);
}

void commands_saved(commands *self, const char *failure, int64_t now_ns)
{
    request *stored = &self->storing;
    self->save = IDLE;
    self->save_took_ns = min_i64(now_ns - self->save_began_ns, MAX_DISK_ALLOWANCE_NS);
    if (stored->change.matches) {
        commands_save_by(self, now_ns); /* rooms may open and close with it */
    }
    if (stored->change.command.type && failure) {
        refuse_unstored(self, stored, failure, now_ns);
    } else if (stored->change.command.type) {
        adopt(self, stored, self->note, now_ns);
    }
    stored->change.command.type = RS_COMMAND_NONE;
    if (failure || any_room_moves(self)) {
        commands_save_by(self, now_ns + SAVE_EVERY_NS);
    }
}

void commands_run_timers(commands *self, int64_t now_ns)
{
    request next;
    while (self->save == IDLE && queue_pop(&self->waiting, &next)) {
        execute(self, &next, now_ns);
    }
    if (self->config->durable && self->save == IDLE && now_ns >= self->save_due_ns) {
        begin_save(self, now_ns);
    }
}

int64_t commands_deadline(const commands *self)
{
    if (self->save == WANTED || self->reload == WANTED ||
        (self->save == IDLE && self->waiting.count > 0)) {
        return 0;
    }
    return self->config->durable && self->save == IDLE ? self->save_due_ns : RS_NEVER;
}

void commands_write_receipts(wire *w, const commands *self)
{
    receipt pending = receipt_for(&self->storing, self->save_began_ns);
    bool is_pending = self->storing.change.command.type && self->storing.sender.connection;
    receipts_write(w, &self->receipts, is_pending ? &pending : NULL);
}

void commands_take_receipts(commands *self, queue *receipts)
{
    queue_free(&self->receipts);
    self->receipts = *receipts;
    *receipts = receipts_make();
}
