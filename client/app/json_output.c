#include "client/app/json_output.h"

#include "client/app/json_commands.h"
#include "client/view/cues.h"
#include "client/view/tick.h"
#include "shared/cli/json_event.h"
#include "shared/nanos.h"

#include <string.h>

#define TICK_NS (100 * RS_MILLISECOND)

typedef struct {
    session *link;
    cues sounded;
    rs_reading ticked; /* the latest tick's */
    int64_t tick_ns;   /* when the next regular one is due */
    bool said_waiting;
} json_output;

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

static json_t *translate(const rs_event *event, const board *known)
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
    case RS_EVENT_REFUSED:
        return known->closed ? json_event("closed", event->local_ns,
                                          json_pack("{ss}", "reason", known->refusal))
                             : NULL;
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
    return one->status == other->status && one->state == other->state && one->run == other->run &&
           one->step == other->step && strcmp(one->display, other->display) == 0;
}

/* Returns when to come back. */
static int64_t print_tick(json_output *self, const rs_reading *reading)
{
    if (!reading_has_time(reading)) {
        return RS_NEVER;
    }
    bool due = reading->local_ns >= self->tick_ns;
    if (due || !looks_the_same(reading, &self->ticked)) {
        streams_print_json(&self->link->output, tick_event(reading));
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
        streams_print_json(&self->link->output,
                           json_event("waiting", reading->local_ns,
                                      json_pack("{ss}", "server", self->link->chosen->server)));
    }
    self->said_waiting = waiting;

    cue_set set = cues_advance(&self->sounded, reading);
    for (cue which = 0; which < CUE_KINDS; which++) {
        if (set.due[which]) {
            streams_print_json(
                &self->link->output,
                json_event("cue", reading->local_ns, json_pack("{ss}", "cue", cue_name(which))));
        }
    }
}

/* False if there were none. */
static bool print_events(session *link, json_commands *commands)
{
    bool heard = false;
    for (rs_event event; session_next_event(link, &event); heard = true) {
        json_t *translated = translate(&event, &link->known);
        if (translated) {
            streams_print_json(&link->output, translated);
        } else if (event.type == RS_EVENT_COMMAND) {
            json_commands_hear(commands, &event);
        }
    }
    return heard;
}

void json_output_run(session *link)
{
    json_output self = {.link = link};
    json_commands commands = {.link = link, .from = input_open()};
    while (session_running(link)) {
        /* Read first, so that the first tick cannot come before `synced`. */
        rs_reading reading = session_read(link, rs_now());
        if (print_events(link, &commands)) {
            continue;
        }
        int64_t deadline_ns = print_tick(&self, &reading);
        announce(&self, &reading);
        deadline_ns = min_i64(deadline_ns, json_commands_follow(&commands, &reading));
        if (session_wait(link, deadline_ns, input_descriptor(&commands.from))) {
            json_commands_read(&commands);
        }
    }
    json_commands_close(&commands);
}
