#include "client/core/requests.h"

#include "shared/checks.h"
#include "shared/nanos.h"
#include "shared/reading.h"

#include <stdlib.h>

#define MAX_COMMANDS     32
#define ANSWER_WITHIN_NS (5 * RS_SECOND)
#define TOO_OLD          "the server is of version 1.0, which does not have this command"

typedef struct {
    msg_command command;
    int64_t next_step; /* how version 1 names the phase that NEXT is for; 0 if it cannot */
    int64_t expires_ns;
    bool sent;
} pending_command;

typedef enum {
    UNWANTED,
    WANTED,
    TOLD
} page_stage;

struct requests {
    announcer *news;
    rs_sign_fn *sign;
    void *key;
    bool server_is_old;

    queue commands;
    uint64_t sequence;
    bool told_command;

    page_stage screens;
    uint32_t cursor;
    page_stage rooms;
    char after_room[RS_NAME_SIZE];
};

requests *requests_create(announcer *news, rs_sign_fn *sign, void *key)
{
    requests *self = calloc(1, sizeof *self);
    if (self) {
        *self = (requests){.news = news,
                           .sign = sign,
                           .key = key,
                           .commands = queue_make(sizeof(pending_command), MAX_COMMANDS)};
    }
    return self;
}

void requests_destroy(requests *self)
{
    if (self) {
        queue_free(&self->commands);
        free(self);
    }
}

void requests_connect(requests *self, bool extended)
{
    self->server_is_old = !extended;
    self->told_command = false;
    self->screens = self->screens ? WANTED : UNWANTED;
    self->rooms = self->rooms ? WANTED : UNWANTED;
}

bool requests_sign_hello(const requests *self, challenge greeting, msg_hello *hello)
{
    if (self->sign) {
        command_sign_hello(hello, greeting, self->sign, self->key, hello->signature);
    }
    return self->sign != NULL;
}

static rs_result add_command(requests *self, const rs_command *command, int64_t now_ns)
{
    pending_command pending = {.expires_ns = now_ns + ANSWER_WITHIN_NS};
    TRY(command_from_api(&pending.command, command));
    REQUIRE(self->sign, RS_ERR_KEY);
    if (command->type == RS_COMMAND_NEXT && pending.command.seen == SEEN_BEGAN) {
        pending.next_step = clamp_i64(command->seen->step, -1, RS_MAX_LENGTH - 1) + 1;
    }
    /* Taken from the clock, so that a program that restarts under a fixed id does not look as if
     * it were sending its old commands again. */
    self->sequence = (uint64_t)max_i64((int64_t)self->sequence + 1, now_ns);
    pending.command.sequence = self->sequence;
    return queue_push(&self->commands, &pending) ? RS_OK : RS_ERR_BUSY;
}

rs_result requests_add(requests *self, const rs_command *command, int64_t now_ns)
{
    if (command->type == RS_COMMAND_LIST) {
        REQUIRE(command->value >= 0 && command->value <= UINT32_MAX, RS_ERR_RANGE);
        self->cursor = (uint32_t)command->value;
        self->screens = WANTED;
        return RS_OK;
    }
    if (command->type == RS_COMMAND_ROOMS) {
        REQUIRE(utf8_copy(self->after_room, sizeof self->after_room, command->text), RS_ERR_TEXT);
        self->rooms = WANTED;
        return RS_OK;
    }
    return add_command(self, command, now_ns);
}

static bool is_too_new(const requests *self, const msg_command *command)
{
    return self->server_is_old && (command->type > RS_COMMAND_MESSAGE || command->all_rooms);
}

/* Commands go one at a time, so that they stay in order. */
message_type requests_next_type(const requests *self)
{
    const pending_command *first = queue_at(&self->commands, 0);
    if (first && !self->told_command && !is_too_new(self, &first->command)) {
        return MSG_COMMAND;
    }
    if (self->screens == WANTED) {
        return MSG_LIST_REQUEST;
    }
    return self->rooms == WANTED && !self->server_is_old ? MSG_ROOMS_REQUEST : 0;
}

void requests_write(requests *self, signing_context context, message *out)
{
    if (out->type == MSG_LIST_REQUEST) {
        out->cursor = self->cursor;
        self->screens = TOLD;
    } else if (out->type == MSG_ROOMS_REQUEST) {
        memcpy(out->after_room, self->after_room, sizeof out->after_room);
        self->rooms = TOLD;
    } else {
        pending_command *pending = queue_at(&self->commands, 0);
        out->command = pending->command;
        if (self->server_is_old && out->command.value == 0) {
            out->command.value = pending->next_step;
        }
        command_sign(&out->command, context, self->sign, self->key, out->command.signature);
        pending->sent = self->told_command = true;
    }
}

/* `words` are the reason for a refusal, or a note. */
static void conclude(requests *self, rs_result result, const char *words)
{
    const msg_command *command = &((const pending_command *)queue_at(&self->commands, 0))->command;
    if (result == RS_OK) {
        rs_event event = {
            .type = RS_EVENT_COMMAND, .command = command->type, .value = command->value};
        utf8_append(event.text, sizeof event.text, command->text);
        utf8_append(event.note, sizeof event.note, words);
        announce(self->news, &event);
    } else {
        announce_refusal(self->news, command->type, command->value, result, words);
    }
    queue_pop(&self->commands, NULL);
    self->told_command = false;
}

void requests_take(requests *self, const message *in)
{
    const pending_command *pending = queue_at(&self->commands, 0);
    if (in->type != MSG_ANSWER) {
        page_stage *stage = in->type == MSG_LIST ? &self->screens : &self->rooms;
        *stage = *stage == TOLD ? UNWANTED : *stage;
        rs_event event =
            event_of_list(in->type == MSG_LIST ? RS_EVENT_LIST : RS_EVENT_ROOMS, &in->list);
        announce(self->news, &event);
    } else if (in->outcome.sequence == 0) {
        announce_refusal(self->news, RS_COMMAND_START, 0, in->outcome.result, in->outcome.text);
    } else if (pending && pending->command.sequence == in->outcome.sequence) {
        conclude(self, in->outcome.result, in->outcome.text);
    }
}

int64_t requests_run_timers(requests *self, int64_t now_ns)
{
    if (self->rooms && self->server_is_old) {
        self->rooms = UNWANTED;
        announce_refusal(self->news, RS_COMMAND_ROOMS, 0, RS_ERR_UNSUPPORTED, TOO_OLD);
    }
    for (const pending_command *first; (first = queue_at(&self->commands, 0));) {
        if (is_too_new(self, &first->command)) {
            conclude(self, RS_ERR_UNSUPPORTED, TOO_OLD);
        } else if (now_ns >= first->expires_ns) {
            conclude(self, RS_ERR_TIMEOUT,
                     first->sent ? "no answer within 5 s; the command may or may not have applied"
                                 : "no answer within 5 s; the command was not sent");
        } else {
            return first->expires_ns;
        }
    }
    return RS_NEVER;
}
