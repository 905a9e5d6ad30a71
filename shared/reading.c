#include "shared/reading.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

/* A match that waits stands at its first phase, but has not entered it. */
static int64_t step_entered(const anchor *now)
{
    return now->motion == MOTION_WAITING ? STEP_BEFORE_START : now->step;
}

static uint32_t phase_number(const position *now)
{
    bool entered = now->phase && now->state != RS_STATE_WAITING;
    return entered ? (uint32_t)(now->phase - now->schedule->phases) + 1 : 0;
}

static const phase *phase_shown(const position *now)
{
    static const phase WAITING = {.name = "waiting", .label = "Waiting"};
    static const phase STARTING = {.name = "waiting", .label = "Starts in"};
    static const phase FINISHED = {.name = "finished", .label = "Finished"};
    if (now->state == RS_STATE_FINISHED) {
        return &FINISHED;
    }
    if (now->state == RS_STATE_WAITING) {
        return &WAITING;
    }
    return now->phase ? now->phase : &STARTING;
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

static void write_display(rs_reading *reading, int64_t shown_ns, bool overtime)
{
    _Static_assert(sizeof reading->display >= sizeof "+2562047:47:16", "2^63 ns must fit");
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

/* How soon a countdown that is rounded up shows another second. */
static int64_t until_next_second(int64_t left_ns)
{
    return (left_ns - 1) % RS_SECOND + 1;
}

/* Returns how soon the display changes if the clock runs. Time left rounds up, so that 0:00 appears
 * at the end and not a second before it. */
static int64_t describe_display(rs_reading *out, const phase *shown, const anchor *now)
{
    bool overtime =
        now->remaining_ns < 0 || (now->remaining_ns == 0 && shown->end == RS_END_OVERTIME);
    if (!shown->counts_up && !overtime) {
        write_display(out, now->remaining_ns + RS_SECOND - 1, false);
        return until_next_second(now->remaining_ns);
    }
    int64_t gone_ns = max_i64((shown->counts_up ? now->length_ns : 0) - now->remaining_ns, 0);
    write_display(out, gone_ns, !shown->counts_up);
    return RS_SECOND - gone_ns % RS_SECOND;
}

static void copy_title(char cut[RS_LABEL_SIZE], char full[RS_TITLE_SIZE], const char *title)
{
    memcpy(full, title, RS_TITLE_SIZE);
    memcpy(cut, title, RS_LABEL_SIZE);
    if (cut[RS_LABEL_SIZE - 1]) {
        memset(cut, 0, RS_LABEL_SIZE);
        utf8_append(cut, RS_LABEL_SIZE, title);
    }
}

static void describe_match(rs_reading *out, const schedule *phases)
{
    memcpy(out->room, phases->head.room, sizeof out->room);
    copy_title(out->title, out->full_title, phases->head.title);
    out->rounds = phases->head.rounds;
    out->start = phases->head.start;
    out->min_players = phases->head.min_players;
    out->has_buzzer = phases->has_buzzer;
}

static void describe_phase(rs_reading *out, const phase *shown)
{
    memcpy(out->phase, shown->name, sizeof out->phase);
    copy_title(out->label, out->full_label, shown->label);
    memcpy(out->warn_ns, shown->warn_ns, sizeof out->warn_ns);
    out->once = shown->once;
    out->between = shown->between;
    out->colour = shown->colour;
    out->counts_up = shown->counts_up;
}

static void describe_next(rs_reading *out, const position *now)
{
    int64_t step = now->point.step + (now->state != RS_STATE_WAITING);
    const phase *next = schedule_phase(now->schedule, step);
    if (next) {
        memcpy(out->next_label, next->label, sizeof out->next_label);
        out->next_length_ns = next->length_ns;
        out->next_round = schedule_round(now->schedule, step);
    }
}

static void describe_position(rs_reading *out, const position *now)
{
    const anchor *point = &now->point;
    out->remaining_ns = point->remaining_ns;
    out->length_ns = point->length_ns;
    out->planned_ns = point->planned_ns ? point->planned_ns : point->length_ns;
    out->began_ns = point->began_ns;
    out->run = point->run;
    out->step = point->step;
    out->rewinds = point->rewinds;
    out->opening = point->opening;
    out->phase_number = phase_number(now);
    out->state = now->state;
    out->round = now->race.round;
    out->buzzer = now->buzzer;
    out->undo = now->undo;
    out->pending = now->coming != NULL;
    bool in_timeout = point->resumes_ns && now->state == RS_STATE_PAUSED;
    out->timeout_ns = in_timeout ? point->resumes_ns - point->at_ns : 0;
}

int64_t reading_describe(rs_reading *out, const position *now)
{
    describe_match(out, now->schedule);
    describe_phase(out, phase_shown(now));
    describe_next(out, now);
    describe_position(out, now);
    int64_t second_ns = describe_display(out, phase_shown(now), &now->point);
    int64_t changes_ns = position_next_change(now);
    if (out->timeout_ns > 0) {
        second_ns = until_next_second(out->timeout_ns);
    } else if (now->state != RS_STATE_RUNNING && now->state != RS_STATE_OVERTIME) {
        return changes_ns;
    }
    return min_i64(changes_ns, now->point.at_ns + second_ns);
}

rs_event event_of_list(rs_event_type type, const player_list *list)
{
    rs_event event = {.type = type,
                      .run = list->race.run,
                      .round = list->race.round,
                      .opening = list->race.opening,
                      .screens = list->screens,
                      .player_total = list->player_total,
                      .ready_total = list->ready_total,
                      .cursor = list->cursor,
                      .count = list->count};
    memcpy(event.players, list->players, sizeof event.players);
    memcpy(event.late, list->late, sizeof event.late);
    return event;
}

/* An edit keeps a phase's beginning but may change its step, and news that comes late does the
 * reverse. Going to the start of the same phase changes its beginning and its opening. */
static bool is_same_phase(const anchor *one, const anchor *other)
{
    bool same_step = step_entered(one) == step_entered(other) && one->opening == other->opening;
    bool same_beginning = one->began_ns == other->began_ns &&
                          (one->motion == MOTION_WAITING) == (other->motion == MOTION_WAITING);
    return one->run == other->run && (same_step || same_beginning);
}

bool phase_watch_update(phase_watch *self, const position *now, rs_event *event)
{
    bool finished = now->state == RS_STATE_FINISHED;
    bool same =
        self->known && self->finished == finished && is_same_phase(&self->point, &now->point);
    *self = (phase_watch){.known = true, .finished = finished, .point = now->point};
    if (same) {
        return false;
    }
    *event = (rs_event){.type = RS_EVENT_PHASE,
                        .run = now->point.run,
                        .round = now->race.round,
                        .server_ns = now->point.began_ns,
                        .step = now->point.step,
                        .phase_number = phase_number(now),
                        .state = now->state};
    memcpy(event->name, phase_shown(now)->name, sizeof event->name);
    return true;
}
