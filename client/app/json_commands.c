#include "client/app/json_commands.h"

#include "shared/cli/json_event.h"
#include "shared/cli/typed_command.h"
#include "shared/command.h"

/* A command's answer and its plan are two packets, and a reading can fall between them. */
#define PLAN_WITHIN_NS (250 * RS_MILLISECOND)

/* `reason` is null if the command was accepted. */
static void print_answer(session *link, int64_t local_ns, rs_command_type type, const char *reason,
                         const char *note)
{
    streams_print_json(
        &link->output,
        json_event("command", local_ns,
                   json_pack("{ss sb ss* ss*}", "command", command_name(type), "accepted",
                             reason == NULL, "reason", reason, "note", *note ? note : NULL)));
}

void json_commands_hear(json_commands *self, const rs_event *event)
{
    bool accepted = event->result == RS_OK;
    if (command_is_operators(event->command) && self->unanswered > 0) {
        self->unanswered--;
        self->accepted_ns = accepted ? event->local_ns : self->accepted_ns;
    }
    print_answer(self->link, event->local_ns, event->command, accepted ? NULL : event_reason(event),
                 event->note);
}

static void obey(json_commands *self, rs_command command, int64_t read_ns)
{
    if (command.type == RS_COMMAND_BUZZ) {
        command.value = read_ns;
    }
    /* After "next", a script's "add 1m" means the phase that it has asked for, and not seen yet. */
    if (self->unanswered == 0 && self->accepted_ns == 0 && !command.all_rooms) {
        command.seen = &self->seen;
    }
    rs_result result = session_command(self->link, command);
    if (result != RS_OK) {
        print_answer(self->link, read_ns, command.type, rs_strerror(result), "");
    } else if (command_is_operators(command.type)) {
        self->unanswered++;
    }
}

static void end_line(json_commands *self, int64_t read_ns)
{
    size_t length = self->line_length;
    self->line_length = 0;
    if (length >= JSON_LINE_SIZE) {
        streams_report(&self->link->output, "ignored a line on stdin of more than %d bytes",
                       JSON_LINE_SIZE - 1);
        return;
    }
    self->line[length] = '\0';
    rs_command command;
    problem why;
    if (!typed_command_line(self->line, &command, &why)) {
        streams_report(&self->link->output, "ignored a line on stdin: %s", why.text);
    } else if (command.type == RS_COMMAND_ROOMS) {
        self->rooms_wanted++;
    } else if (command.type != RS_COMMAND_NONE) {
        obey(self, command, read_ns);
    }
}

void json_commands_read(json_commands *self)
{
    int64_t read_ns = rs_now();
    char bytes[JSON_LINE_SIZE];
    size_t length = input_read(&self->from, bytes, sizeof bytes);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n') {
            end_line(self, read_ns);
        } else if (self->line_length++ < JSON_LINE_SIZE) {
            self->line[self->line_length - 1] = bytes[i];
        }
    }
    if (self->from.ended) {
        end_line(self, read_ns);
    }
}

/* The answer tells a script that the last room has been printed. */
static void end_rooms(json_commands *self, const char *failure)
{
    print_answer(self->link, rs_now(), RS_COMMAND_ROOMS, failure, "");
    json_commands_close(self);
    self->rooms_wanted--;
}

/* Returns when to come back. */
static int64_t list_rooms(json_commands *self)
{
    rs_client_config config = session_config(self->link);
    rs_result result = self->rooms ? RS_OK : survey_begin(&config, true, &self->rooms);
    if (result != RS_OK) {
        end_rooms(self, rs_strerror(result));
        return 0;
    }
    json_t *status = NULL;
    problem why;
    survey_step step = survey_next(self->rooms, &status, &why);
    if (step == SURVEY_STATUS) {
        streams_print_json(&self->link->output, status);
    } else if (step != SURVEY_WAITING) {
        end_rooms(self, step == SURVEY_FAILED ? why.text : NULL);
    }
    return step == SURVEY_WAITING ? rs_now() + SURVEY_PATIENCE_NS : 0;
}

int64_t json_commands_follow(json_commands *self, const rs_reading *reading)
{
    bool took_effect = self->seen.pending || reading->local_ns - self->accepted_ns > PLAN_WITHIN_NS;
    if (reading_has_time(reading) && !reading->pending && took_effect) {
        self->accepted_ns = 0;
    }
    self->seen = *reading;
    return self->rooms_wanted > 0 ? list_rooms(self) : RS_NEVER;
}

void json_commands_close(json_commands *self)
{
    if (self->rooms) {
        survey_end(self->rooms);
        self->rooms = NULL;
    }
}
