#include "shared/reading.h"

#include "shared/nanos.h"

#include <string.h>

/* A match that waits stands at its first phase, but has not entered it. */
static int64_t step_entered(const anchor *now)
{
    return now->motion == MOTION_WAITING ? STEP_BEFORE_START : now->step;
}

static const phase *phase_shown(const schedule *match, const anchor *now)
{
    static const phase WAITING = {.name = "waiting", .label = "Waiting"};
    static const phase STARTING = {.name = "waiting", .label = "Starts in"};
    static const phase FINISHED = {.name = "finished", .label = "Finished"};
    if (now->step >= match->end_step) {
        return &FINISHED;
    }
    if (now->motion == MOTION_WAITING) {
        return &WAITING;
    }
    return now->step == STEP_BEFORE_START ? &STARTING : schedule_phase(match, now->step);
}

/* Returns the end. A game reads every frame, so this is kept clear of strlen and validation. */
static char *put_number(char *out, uint64_t number, bool padded)
{
    char *end = out + (padded || number >= 10 ? 2 : 1);
    for (uint64_t rest = number / 100; rest > 0; rest /= 10) {
        end++;
    }
    for (char *digit = end; digit > out; number /= 10) {
        *--digit = (char)('0' + number % 10);
    }
    return end;
}

/* Time left rounds up, so that 0:00 appears at the end and not a second before it. */
static void write_display(rs_reading *reading, int64_t remaining_ns, bool overtime)
{
    _Static_assert(sizeof reading->display >= sizeof "+2562047:47:16", "2^63 ns must fit");
    int64_t shown_ns = overtime ? -remaining_ns : remaining_ns + RS_SECOND - 1;
    uint64_t seconds = (uint64_t)(shown_ns / RS_SECOND);
    bool has_hours = seconds >= 3600;
    char *out = reading->display;
    if (overtime) {
        *out++ = '+';
    }
    if (has_hours) {
        out = put_number(out, seconds / 3600, false);
        *out++ = ':';
    }
    out = put_number(out, seconds / 60 % 60, has_hours);
    *out++ = ':';
    *put_number(out, seconds % 60, true) = '\0';
}

static int64_t next_second(const anchor *now, rs_state state)
{
    if (state == RS_STATE_RUNNING) {
        return now->at_ns + (now->remaining_ns - 1) % RS_SECOND + 1;
    }
    if (state == RS_STATE_OVERTIME) {
        return now->at_ns + RS_SECOND + now->remaining_ns % RS_SECOND;
    }
    return RS_NEVER;
}

static void describe_match(rs_reading *out, const schedule_head *head)
{
    memcpy(out->room, head->room, sizeof out->room);
    memcpy(out->title, head->title, sizeof out->title);
    memcpy(out->full_title, head->title, sizeof head->title);
    out->rounds = head->rounds;
    out->start = head->start;
    out->min_players = head->min_players;
}

static void describe_phase(rs_reading *out, const phase *shown, const anchor *now)
{
    memcpy(out->phase, shown->name, sizeof out->phase);
    memcpy(out->label, shown->label, sizeof out->label);
    memcpy(out->warn_ns, shown->warn_ns, sizeof out->warn_ns);
    memcpy(out->full_label, shown->label, sizeof shown->label);
    out->once = shown->once;
    out->remaining_ns = now->remaining_ns;
    out->length_ns = now->length_ns;
    out->began_ns = now->began_ns;
    out->run = now->run;
    out->step = now->step;
    out->rewinds = now->rewinds;
    write_display(out, now->remaining_ns,
                  now->remaining_ns < 0 ||
                      (now->remaining_ns == 0 && shown->end == RS_END_OVERTIME));
}

int64_t reading_describe(rs_reading *out, const schedule *match, const plan *course,
                         const anchor *now)
{
    int64_t command_ns = timeline_next_command(course, now->at_ns);
    describe_match(out, &match->head);
    describe_phase(out, phase_shown(match, now), now);
    out->state = timeline_state(match, now);
    out->round = schedule_round(match, now->step);
    out->buzzer = timeline_buzzer_open(match, now);
    out->pending = command_ns != RS_NEVER;
    return min_i64(next_second(now, out->state), command_ns);
}

bool phase_watch_update(phase_watch *self, const schedule *match, const anchor *now,
                        rs_event *event)
{
    if (self->known && self->run == now->run && self->step == step_entered(now)) {
        return false;
    }
    *self = (phase_watch){.known = true, .run = now->run, .step = step_entered(now)};
    *event = (rs_event){.type = RS_EVENT_PHASE,
                        .round = schedule_round(match, now->step),
                        .server_ns = now->began_ns};
    memcpy(event->name, phase_shown(match, now)->name, sizeof event->name);
    return true;
}
