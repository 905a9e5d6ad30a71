#include "client/app/json_output.h"

#include "client/app/input.h"
#include "client/view/cues.h"
#include "client/view/tick.h"
#include "shared/cli/json_event.h"
#include "shared/cli/typed_command.h"
#include "shared/nanos.h"

#include <stdlib.h>
#include <string.h>

#define TICK_NS   (100 * RS_MILLISECOND)
#define LINE_SIZE 1024

typedef struct {
    session *link;
    cues sounded;
    rs_reading ticked; /* the latest tick's */
    int64_t tick_ns;   /* when the next regular one is due */
    bool said_waiting;
    input from;
    char line[LINE_SIZE];
    size_t line_length; /* counts on past the buffer, when a line is too long */
} json_output;

static void emit(json_output *self, json_t *event)
{
    char *json = json_line(event);
    char *line = NULL;
    if (json && asprintf(&line, "%s\n", json) >= 0) {
        session_print(self->link, line);
        free(line);
    } else {
        session_fail(self->link, "%s", rs_strerror(RS_ERR_MEMORY));
    }
    free(json);
}

static json_t *sample_event(const rs_event *event)
{
    const rs_sample *sample = &event->sample;
    int64_t rtt_ns = (sample->t4 - sample->t1) - (sample->t3 - sample->t2);
    int64_t offset_ns = sample->t3 - sample->t4 + rtt_ns / 2;
    return json_event("sample", event->local_ns,
                      json_pack("{sI sI sI}", "n", (json_int_t)sample->number, "rtt_us",
                                json_us(rtt_ns), "offset_us", json_us(offset_ns)));
}

static json_t *synced_event(const rs_event *event)
{
    return json_event("synced", event->local_ns,
                      json_pack("{sI sI sI}", "samples", (json_int_t)event->count, "offset_us",
                                json_us(event->sample.offset_ns), "bound_us",
                                json_bound_us(event->sample.bound_ns)));
}

static json_t *roster_event(const rs_event *event)
{
    json_t *roster = json_array();
    for (uint32_t i = 0; i < event->count; i++) {
        const rs_player *player = &event->players[i];
        json_array_append_new(roster,
                              json_pack("{ss sb}", "name", player->name, "ready", player->ready));
    }
    return json_event("roster", event->local_ns,
                      json_pack("{sI sI sI so}", "screens", (json_int_t)event->screens, "players",
                                (json_int_t)event->player_total, "ready",
                                (json_int_t)event->ready_total, "roster", roster));
}

/* `reason` is null if the command was accepted. */
static json_t *command_event(int64_t local_ns, rs_command_type type, const char *reason)
{
    return json_event("command", local_ns,
                      json_pack("{ss sb ss*}", "command", command_name(type), "accepted",
                                reason == NULL, "reason", reason));
}

static json_t *translate(const rs_event *event)
{
    switch (event->type) {
    case RS_EVENT_SAMPLE:
        return sample_event(event);
    case RS_EVENT_SYNCED:
        return synced_event(event);
    case RS_EVENT_PHASE:
        return json_phase_event(event);
    case RS_EVENT_RESULT:
        return json_result_event(event);
    case RS_EVENT_ROSTER:
        return roster_event(event);
    case RS_EVENT_MESSAGE:
        return json_event("message", event->local_ns, json_pack("{ss}", "text", event->text));
    case RS_EVENT_COMMAND:
        return command_event(event->local_ns, event->command,
                             event->result == RS_OK ? NULL : event_reason(event));
    default:
        return NULL;
    }
}

static json_t *tick_event(const rs_reading *reading)
{
    json_t *fields = json_object();
    tick_fields all = tick_of(reading);
    for (const tick_field *field = all.fields; field < all.fields + TICK_FIELDS; field++) {
        json_object_set_new(fields, field->name,
                            field->kind == FIELD_NUMBER ? json_integer(field->number)
                            : field->kind == FIELD_FLAG ? json_boolean(field->number)
                                                        : json_pack("s?", field->text));
    }
    return json_event("tick", reading->local_ns, fields);
}

static bool looks_the_same(const rs_reading *one, const rs_reading *other)
{
    return one->status == other->status && one->state == other->state && one->step == other->step &&
           strcmp(one->display, other->display) == 0;
}

/* Returns when to come back. */
static int64_t emit_tick(json_output *self, const rs_reading *reading)
{
    if (!reading_has_time(reading)) {
        return RS_NEVER;
    }
    bool due = reading->local_ns >= self->tick_ns;
    if (due || !looks_the_same(reading, &self->ticked)) {
        emit(self, tick_event(reading));
        self->ticked = *reading;
    }
    if (due) {
        bool on_beat = reading->local_ns < self->tick_ns + TICK_NS;
        self->tick_ns = (on_beat ? self->tick_ns : reading->local_ns) + TICK_NS;
    }
    return min_i64(reading->changes_ns, self->tick_ns);
}

static void announce(json_output *self, const rs_reading *reading)
{
    bool waiting = reading->status == RS_STATUS_CONNECTING;
    if (waiting && !self->said_waiting) {
        emit(self, json_event("waiting", reading->local_ns,
                              json_pack("{ss}", "server", self->link->chosen->server)));
    }
    self->said_waiting = waiting;

    cue_set set = cues_advance(&self->sounded, reading);
    for (cue which = 0; which < CUE_KINDS; which++) {
        if (set.due[which]) {
            emit(self,
                 json_event("cue", reading->local_ns, json_pack("{ss}", "cue", cue_name(which))));
        }
    }
}

static void obey_line(json_output *self, int64_t read_ns)
{
    size_t length = self->line_length;
    self->line_length = 0;
    if (length >= LINE_SIZE) {
        report("ignored a line on stdin of more than %d bytes", LINE_SIZE - 1);
        return;
    }
    self->line[length] = '\0';
    rs_command command;
    problem why;
    if (!typed_command_line(self->line, &command, &why)) {
        report("ignored a line on stdin: %s", why.text);
    } else if (command.type != 0) {
        command.value = command.type == RS_COMMAND_BUZZ ? read_ns : command.value;
        rs_result result = session_command(self->link, command);
        if (result != RS_OK) {
            emit(self, command_event(read_ns, command.type, rs_strerror(result)));
        }
    }
}

static void read_commands(json_output *self)
{
    int64_t read_ns = rs_now();
    char bytes[LINE_SIZE];
    size_t length = input_read(&self->from, bytes, sizeof bytes);
    for (size_t i = 0; i < length; i++) {
        if (bytes[i] == '\n') {
            obey_line(self, read_ns);
        } else if (self->line_length++ < LINE_SIZE) {
            self->line[self->line_length - 1] = bytes[i];
        }
    }
    if (self->from.ended) {
        obey_line(self, read_ns);
    }
}

void json_output_run(session *link)
{
    json_output self = {.link = link, .from = input_open()};
    while (session_running(link)) {
        /* Read first, so that the first tick cannot come before `synced`. */
        rs_reading reading = session_read(link, rs_now());
        bool heard = false;
        for (rs_event event; session_next_event(link, &event); heard = true) {
            json_t *translated = translate(&event);
            if (translated) {
                emit(&self, translated);
            }
        }
        if (heard) {
            continue;
        }
        int64_t deadline_ns = emit_tick(&self, &reading);
        announce(&self, &reading);
        if (session_wait(link, deadline_ns, input_descriptor(&self.from))) {
            read_commands(&self);
        }
    }
}
