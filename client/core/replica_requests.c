/* What goes out for the user. Each request is kept, and is told again to every new connection. */
#include "client/core/replica.h"

#include "shared/checks.h"
#include "shared/command.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

#define MAX_COMMANDS     32
#define ANSWER_WITHIN_NS (5 * RS_SECOND)

/* Twice what the server's rate limit charges. */
#define REQUEST_GAP_NS (40 * RS_MILLISECOND)
#define PAGE_GAP_NS    (4 * RS_MILLISECOND)

typedef struct {
    msg_command command;
    int64_t expires_ns;
    bool sent;
} pending_command;

void requests_init(requests *self)
{
    *self = (requests){.commands = queue_make(sizeof(pending_command), MAX_COMMANDS)};
}

static rs_result ask_operator_command(rs_replica *self, const rs_command *command, int64_t now_ns)
{
    pending_command pending = {.expires_ns = now_ns + ANSWER_WITHIN_NS};
    TRY(command_from_api(&pending.command, command));
    REQUIRE(self->sign, RS_ERR_KEY);
    /* Taken from the clock, so that a program that restarts under a fixed id does not look as if
     * it were sending its old commands again. */
    self->asked.sequence = (uint64_t)max_i64((int64_t)self->asked.sequence + 1, now_ns);
    pending.command.sequence = self->asked.sequence;
    return queue_push(&self->asked.commands, &pending) ? RS_OK : RS_ERR_BUSY;
}

static rs_result ask_ready(rs_replica *self, bool ready, int64_t now_ns)
{
    REQUIRE(!clock_is_shown(self->clock) || replica_position(self, now_ns).motion == MOTION_WAITING,
            RS_ERR_STARTED);
    self->asked.ready = ready;
    return RS_OK;
}

static rs_result ask_buzz(rs_replica *self, int64_t pressed_ns)
{
    REQUIRE(is_local_time(pressed_ns), RS_ERR_RANGE);
    REQUIRE(clock_is_shown(self->clock), RS_ERR_UNSYNCED);
    anchor then = replica_position(self, pressed_ns);
    REQUIRE(timeline_buzzer_open(&self->shown.match, &then), RS_ERR_CLOSED);
    msg_buzz press = {.run = then.run,
                      .round = schedule_round(&self->shown.match, then.step),
                      .at_ns = then.at_ns,
                      .bound_ns = clock_bound(self->clock, pressed_ns)};
    REQUIRE(press.run != self->asked.press.run || press.round != self->asked.press.round,
            RS_ERR_PRESSED);
    self->asked.press = press;
    self->session.told_press = false;
    return RS_OK;
}

static rs_result ask_page(rs_replica *self, int64_t cursor)
{
    REQUIRE(cursor >= 0 && cursor <= UINT32_MAX, RS_ERR_RANGE);
    self->asked.wants_page = true;
    self->session.told_page = false;
    self->asked.page = (uint32_t)cursor;
    return RS_OK;
}

static rs_result ask(rs_replica *self, const rs_command *command, int64_t now_ns)
{
    switch (command->type) {
    case RS_COMMAND_READY:
    case RS_COMMAND_UNREADY:
        return ask_ready(self, command->type == RS_COMMAND_READY, now_ns);
    case RS_COMMAND_BUZZ:
        return ask_buzz(self, command->value ? command->value : now_ns);
    case RS_COMMAND_LIST:
        return ask_page(self, command->value);
    default:
        return ask_operator_command(self, command, now_ns);
    }
}

rs_result rs_replica_command(rs_replica *replica, const rs_command *command, int64_t now_ns)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(command);
    TRY(replica_check_time(replica, now_ns));
    TRY(ask(replica, command, now_ns));
    replica->due_ns = now_ns;
    return replica_set_time(replica, now_ns);
}

/* Which message is to go next, or 0. Commands go one at a time, so that they stay in order. */
static message_type next_type(const rs_replica *self)
{
    const session *link = &self->session;
    const requests *asked = &self->asked;
    if (!link->open || !link->has_match) {
        return 0;
    }
    if (asked->press.round && !link->told_press) {
        return MSG_BUZZ;
    }
    if (asked->commands.count > 0 && !link->told_command) {
        return MSG_COMMAND;
    }
    /* A match must not start on the word of a screen that cannot show it yet, or that has
     * yet to hear of a reset. */
    if (asked->ready != link->told_ready && clock_is_learnt(self->clock) && self->known.has_plan) {
        return MSG_READY;
    }
    return asked->wants_page && !link->told_page ? MSG_LIST_REQUEST : 0;
}

int64_t requests_deadline(const rs_replica *self)
{
    message_type type = next_type(self);
    if (type == MSG_BUZZ) {
        return 0;
    }
    return type ? self->asked.quiet_until_ns : RS_NEVER;
}

static void write_command(rs_replica *self, msg_command *out)
{
    pending_command *pending = queue_front(&self->asked.commands);
    signing_context context = {.challenge = self->session.challenge,
                               .client_id = self->hello.client_id,
                               .room = self->known.match.head.room};
    *out = pending->command;
    command_sign(out, context, self->sign, self->key, out->signature);
    pending->sent = self->session.told_command = true;
}

bool requests_next(rs_replica *self, message *out)
{
    if (self->now_ns < requests_deadline(self)) {
        return false;
    }
    out->type = next_type(self);
    if (out->type == MSG_BUZZ) {
        out->buzz = self->asked.press;
        self->session.told_press = true;
    } else if (out->type == MSG_COMMAND) {
        write_command(self, &out->command);
    } else if (out->type == MSG_READY) {
        out->ready = self->session.told_ready = self->asked.ready;
    } else {
        out->cursor = self->asked.page;
        self->session.told_page = true;
    }
    self->asked.quiet_until_ns =
        self->now_ns + (out->type == MSG_LIST_REQUEST ? PAGE_GAP_NS : REQUEST_GAP_NS);
    return true;
}

static void conclude(rs_replica *self, rs_result result, const char *reason)
{
    const pending_command *pending = queue_front(&self->asked.commands);
    rs_event event = {.type = RS_EVENT_COMMAND,
                      .command = pending->command.type,
                      .value = pending->command.value,
                      .result = result};
    utf8_append(event.text, sizeof event.text, result == RS_OK ? pending->command.text : reason);
    replica_emit(self, &event);
    queue_pop(&self->asked.commands, NULL);
    self->session.told_command = false;
}

void requests_answered(rs_replica *self, const msg_outcome *answer)
{
    const pending_command *pending = queue_front(&self->asked.commands);
    if (pending && pending->command.sequence == answer->sequence) {
        conclude(self, answer->result, answer->text);
    }
}

int64_t requests_run_timers(rs_replica *self)
{
    for (;;) {
        const pending_command *pending = queue_front(&self->asked.commands);
        if (!pending || self->now_ns < pending->expires_ns) {
            return pending ? pending->expires_ns : RS_NEVER;
        }
        conclude(self, RS_ERR_TIMEOUT,
                 pending->sent ? "no answer within 5 s; the command may or may not have applied"
                               : "no answer within 5 s; the command was not sent");
    }
}
