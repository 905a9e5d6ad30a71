#include "client/view/cues.h"

#define COUNT_FROM_S 3
#define SLEEP_NS     (2 * RS_SECOND)  /* a gap between readings that means that nobody listened */
#define OLD_START_NS (2 * RS_SECOND)  /* a start or press heard of later than this would mislead */
#define OLD_END_NS   (10 * RS_SECOND) /* an end is worth telling for longer */

static int64_t elapsed_ns(const rs_reading *reading)
{
    return reading->length_ns - reading->remaining_ns;
}

static bool has_started(const rs_reading *reading)
{
    bool paused_at_top = reading->state == RS_STATE_PAUSED && elapsed_ns(reading) <= 0;
    return reading->state != RS_STATE_WAITING && !paused_at_top;
}

static void mark(cues *self, const rs_reading *reading)
{
    self->marked = true;
    self->started = has_started(reading);
    self->end_ahead =
        reading->state != RS_STATE_WAITING && reading->step >= 0 && reading->remaining_ns > 0;
    self->run = reading->run;
    self->step = reading->step;
    self->remaining_ns = reading->remaining_ns;
    self->began_ns = reading->began_ns;
}

static bool is_behind_mark(const cues *self, const rs_reading *reading)
{
    if (reading->step != self->step) {
        return reading->step < self->step;
    }
    return self->started && (!has_started(reading) || reading->remaining_ns > self->remaining_ns);
}

static bool starts_now(const rs_reading *reading)
{
    return reading->state == RS_STATE_RUNNING && reading->step >= 0 &&
           elapsed_ns(reading) <= OLD_START_NS;
}

static bool crosses(const cues *self, const rs_reading *reading, int64_t left_ns)
{
    return self->remaining_ns > left_ns && reading->remaining_ns <= left_ns;
}

static bool counts_down(int64_t from_ns, int64_t to_ns)
{
    bool due = false;
    for (int64_t left_ns = COUNT_FROM_S * RS_SECOND; left_ns > 0; left_ns -= RS_SECOND) {
        due |= from_ns > left_ns && to_ns <= left_ns;
    }
    return due && to_ns > 0;
}

static cue_set cues_within_phase(const cues *self, const rs_reading *reading)
{
    cue_set set = {0};
    if (reading->remaining_ns <= 0) {
        set.due[CUE_END] = crosses(self, reading, 0) && reading->remaining_ns >= -OLD_END_NS;
        return set;
    }
    for (int i = 0; i < RS_MAX_WARNINGS && reading->warn_ns[i] > 0; i++) {
        set.due[CUE_WARN] |= crosses(self, reading, reading->warn_ns[i]);
    }
    set.due[CUE_COUNT] = reading->state == RS_STATE_RUNNING &&
                         counts_down(self->remaining_ns, reading->remaining_ns);
    return set;
}

static cue_set cues_past_mark(const cues *self, const rs_reading *reading)
{
    if (reading->step == self->step && self->started) {
        return cues_within_phase(self, reading);
    }
    bool has_ended = reading->step == self->step
                         ? reading->remaining_ns <= 0
                         : reading->server_ns - reading->began_ns <= OLD_END_NS;
    cue_set set = {0};
    set.due[CUE_END] = self->end_ahead && has_ended;
    set.due[CUE_START] = starts_now(reading);
    return set;
}

static cue_set cues_of_countdown(cues *self, const rs_reading *reading)
{
    cue_set set = {0};
    bool rewound = reading->rewinds != self->rewinds;
    self->rewinds = reading->rewinds;
    if (self->step >= 0 && reading->step >= 0 && reading->began_ns == self->began_ns) {
        self->step = reading->step; /* an edit can renumber the phase that runs */
    }
    if (!self->marked || reading->run != self->run) {
        set.due[CUE_START] = starts_now(reading);
    } else if (!is_behind_mark(self, reading)) {
        set = cues_past_mark(self, reading);
    } else if (rewound) {
        /* A phase that is begun again starts again; one that an undo brings back does not. */
        set.due[CUE_START] = reading->began_ns > self->began_ns && starts_now(reading);
    } else {
        return set;
    }
    mark(self, reading);
    return set;
}

/* A time-out is counted out as a phase is, and then play starts. */
static void add_timeout(cues *self, const rs_reading *reading, cue_set *set)
{
    int64_t ends_ns = reading->server_ns + reading->timeout_ns;
    if (reading->timeout_ns > 0 && ends_ns != self->timeout_ends_ns) {
        self->timeout_ends_ns = ends_ns;
        self->timeout_ns = reading->timeout_ns;
    }
    bool plays = reading->state == RS_STATE_RUNNING || reading->state == RS_STATE_OVERTIME;
    set->due[CUE_COUNT] |= counts_down(self->timeout_ns, reading->timeout_ns);
    set->due[CUE_START] |= self->timeout_ns > 0 && plays && reading->step >= 0;
    if (self->timeout_ns > 0 && ends_ns < self->timeout_ends_ns) {
        self->timeout_ends_ns = 0; /* it was ended early, and an undo may bring it back */
    }
    self->timeout_ns = min_i64(self->timeout_ns, reading->timeout_ns);
}

static bool buzzes_now(cues *self, const rs_reading *reading)
{
    if (reading->buzzed_ns == 0 || reading->buzzed_ns == self->buzzed_ns) {
        return false;
    }
    self->buzzed_ns = reading->buzzed_ns;
    return reading->server_ns - reading->buzzed_ns <= OLD_START_NS;
}

cue_set cues_advance(cues *self, const rs_reading *reading)
{
    if (!reading_has_time(reading)) {
        return (cue_set){0};
    }
    bool listening = self->marked && reading->local_ns - self->local_ns <= SLEEP_NS;
    self->local_ns = reading->local_ns;
    cue_set set = cues_of_countdown(self, reading);
    add_timeout(self, reading, &set);
    set.due[CUE_BUZZ] = buzzes_now(self, reading);
    return listening ? set : (cue_set){0};
}

const char *cue_name(cue which)
{
    static const char *const NAMES[CUE_KINDS] = {
        [CUE_END] = "end",     [CUE_START] = "start", [CUE_WARN] = "warn",
        [CUE_COUNT] = "count", [CUE_BUZZ] = "buzz",
    };
    return NAMES[which];
}
