#include "client/ctl/steer.h"

#include "shared/cli/json_event.h"
#include "shared/cli/text.h"
#include "shared/cli/typed_command.h"
#include "shared/command.h"
#include "shared/names.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

/* Two that are launched together have both joined by then. Each so names the same phase, and only
 * one of them can end it. */
#define TOGETHER_NS (200 * RS_MILLISECOND)

static bool give(call *self)
{
    /* It is not synced, and so stands for the phase in which this connection joins. */
    static const rs_reading ON_JOINING = {.size = sizeof ON_JOINING};
    rs_command command = self->options->command;
    if (command_depends_on_phase(command.type)) {
        command.seen = &ON_JOINING;
    }
    while (command.seen && rs_now() < self->launched_ns + TOGETHER_NS) {
        if (!call_wait(self, self->launched_ns + TOGETHER_NS)) {
            return false;
        }
    }
    rs_result result = rs_client_command(self->client, &command);
    return result == RS_OK || problem_set(&self->why, "%s", rs_strerror(result));
}

/* `goto round 3` asks for a phase of that whole name, which a match may have. */
static bool ends_in_a_round(const rs_command *command, const rs_event *answer)
{
    const char *last_word = command->text ? strrchr(command->text, ' ') : NULL;
    return answer->result == RS_ERR_NO_PHASE && last_word && isdigit((unsigned char)last_word[1]);
}

static bool judge(call *self, const rs_event *answer)
{
    const rs_command *command = &self->options->command;
    const char *server = self->options->server;
    command_text typed = typed_command_format(command->type, command->value, command->text);
    switch (answer->result) {
    case RS_OK:
        return true;
    case RS_ERR_TIMEOUT:
        return problem_set(&self->why, "%s: %s", server, answer->text);
    case RS_ERR_UNSUPPORTED:
        return problem_set(&self->why, "%s: the server is too old to have '%s%s'", server,
                           command->all_rooms ? TYPED_ALL_ROOMS " " : "", typed.text);
    default:
        return problem_set(
            &self->why, "%s refused: %s%s", command_name(command->type), answer->text,
            ends_in_a_round(command, answer) ? "; the round comes first, as in: goto 3" : "");
    }
}

static void print_acceptance(const rs_command *command, const rs_event *answer)
{
    char raw[RS_TEXT_SIZE + 512] = "";
    char line[TEXT_ESCAPED_SIZE(sizeof raw)];
    bool everywhere = command->all_rooms || command->type == RS_COMMAND_RELOAD;
    text_append(raw, sizeof raw, "[%s] %s: accepted%s%s", everywhere ? "all rooms" : answer->room,
                typed_command_format(command->type, command->value, command->text).text,
                answer->note[0] ? "; " : "", answer->note);
    puts(text_escape(line, sizeof line, raw));
}

static void print_event(const call *self, const rs_event *answer, bool accepted)
{
    json_t *fields =
        json_pack("{ss ss sb ss* ss*}", "room", answer->room, "command",
                  command_name(self->options->command.type), "accepted", accepted, "reason",
                  accepted ? NULL : self->why.text, "note", answer->note[0] ? answer->note : NULL);
    json_print(json_event("command", rs_now(), fields));
}

/* The library answers every command within five seconds, if only to say that the server did not. */
bool steer(call *self)
{
    if (!call_connect(self, true)) {
        return false;
    }
    rs_event answer = {.size = sizeof answer};
    bool accepted = give(self) && call_await_event(self, RS_EVENT_COMMAND, RS_NEVER, &answer) &&
                    judge(self, &answer);
    if (self->options->json) {
        print_event(self, &answer, accepted);
    } else if (accepted) {
        print_acceptance(&self->options->command, &answer);
    }
    return accepted;
}
