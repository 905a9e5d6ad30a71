#include "client/view/view.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

#define URGENT_NS  (5 * RS_SECOND)
#define FIGURES_NS (1500 * RS_MILLISECOND)
#define DAY_NS     (24 * RS_HOUR)

/* An end that was set for 19:30 must not read 19:29 on a screen whose wall clock is a little slow.
 */
#define SLOW_WALL_NS (2 * RS_SECOND)

static void show_unsynced(view *self, const rs_reading *reading, const board *known)
{
    if (reading->status == RS_STATUS_SYNCING) {
        SAY(self->heading, "Syncing the clock");
        SAY(self->connection, "Syncing");
        SAY(self->hint, "%u of %u", reading->samples, reading->samples_needed);
        if (reading->samples_needed > 0) {
            self->progress = (int)(VIEW_FULL * reading->samples / reading->samples_needed);
        }
        return;
    }
    SAY(self->connection, "Not connected");
    if (reading->status == RS_STATUS_REFUSED) {
        SAY(self->heading, "%s", known->closed ? "This room is closed" : "Refused by the server");
        SAY(self->hint, "%s", known->refusal);
    } else {
        SAY(self->heading, "Waiting for the server");
        SAY(self->hint, "%s", known->server);
    }
}

static view_tone running_tone(const rs_reading *reading)
{
    /* A short phase would otherwise be urgent for most of its length. */
    int64_t third_ns = divide_up(reading->length_ns / 3, RS_SECOND) * RS_SECOND;
    if (reading->step < 0) {
        return TONE_RUNNING;
    }
    if (reading->remaining_ns <= URGENT_NS && reading->remaining_ns <= third_ns) {
        return TONE_URGENT;
    }
    for (int i = 0; i < RS_MAX_WARNINGS; i++) {
        if (reading->remaining_ns <= reading->warn_ns[i]) {
            return TONE_WARNING;
        }
    }
    return TONE_RUNNING;
}

static void show_state(view *self, const rs_reading *reading)
{
    switch (reading->state) {
    case RS_STATE_RUNNING:
        self->tone = running_tone(reading);
        break;
    case RS_STATE_PAUSED:
        self->tone = TONE_PAUSED;
        SAY(self->state, "Paused");
        break;
    case RS_STATE_HELD:
        self->tone = TONE_OVER;
        SAY(self->state, "Time is up");
        break;
    case RS_STATE_OVERTIME:
        self->tone = TONE_OVER;
        SAY(self->state, "Overtime");
        break;
    default:
        self->tone = TONE_IDLE;
        break;
    }
}

/* Such a label takes the round's number, where any other stands beside it. */
static bool is_just_round(const char *label)
{
    return strcmp(label, "Round") == 0 || strcmp(label, "round") == 0 ||
           strcmp(label, "ROUND") == 0;
}

static void show_round(view *self, const rs_reading *reading)
{
    if (reading->step < 0 || reading->once || reading->state == RS_STATE_FINISHED ||
        reading->rounds == 1) {
        return;
    }
    if (reading->between) {
        SAY(self->round, "Before round %u", reading->round + 1);
    } else {
        SAY(self->round, "Round %u", reading->round);
    }
    if (reading->rounds > 0) {
        SAY(self->round, " of %u", reading->rounds);
    }
}

static void show_phase(view *self, const rs_reading *reading)
{
    if (reading->state == RS_STATE_WAITING) {
        bool for_players = reading->start == RS_START_READY;
        SAY(self->heading, "Waiting for %s", for_players ? "players" : "the start");
        return;
    }
    show_round(self, reading);
    if (self->round[0] && !reading->between && is_just_round(reading->full_label)) {
        SAY(self->heading, "%s", self->round);
        memset(self->round, 0, sizeof self->round);
    } else {
        SAY(self->heading, "%s", reading->full_label);
    }
}

/* The bar moves with the digits, so that there is one frame a second to draw. It keeps its scale
 * when time is taken off, and so jumps forward. */
static int progress_of(const rs_reading *reading)
{
    int64_t scale_s = divide_up(max_i64(reading->planned_ns, reading->length_ns), RS_SECOND);
    int64_t left_s = clamp_i64(divide_up(reading->remaining_ns, RS_SECOND), 0, scale_s);
    int left = scale_s > 0 ? (int)divide_up(VIEW_FULL * left_s, scale_s) : 0;
    return reading->counts_up ? VIEW_FULL - left : left;
}

static void show_countdown(view *self, const rs_reading *reading)
{
    SAY(self->digits, "%s", reading->display);
    self->progress = progress_of(reading);
    size_t at_top = reading->step >= 0 ? strlen(phrase_clock(reading->length_ns).text) : 0;
    size_t now = strlen(self->digits);
    self->widest = (int)(at_top > now ? at_top : now);
}

/* It takes the place of the phase, which is what a hall must watch until play goes on. */
static void show_timeout(view *self, const rs_reading *reading)
{
    SAY(self->heading, "Time-out");
    SAY(self->digits, "%s", phrase_clock(reading->timeout_ns).text);
    SAY(self->state, " at %s", reading->display);
    show_round(self, reading);
    self->progress = progress_of(reading);
    self->widest = (int)strlen(self->digits);
}

/* Figures that follow right-to-left words are drawn before them, unless this mark stands between.
 */
static const char *direction_mark(const char *label)
{
    const unsigned char hebrew_and_beyond = 0xd6; /* as the first byte of a character */
    while (*label && (unsigned char)*label < hebrew_and_beyond) {
        label++;
    }
    return *label ? "\u200e" : "";
}

static void show_next(view *self, const rs_reading *reading)
{
    if (!reading->next_label[0]) {
        return;
    }
    SAY(self->next, "Next: %s%s", reading->next_label, direction_mark(reading->next_label));
    if (is_just_round(reading->next_label) && reading->rounds != 1) {
        SAY(self->next, " %u", reading->next_round);
    } else if (reading->next_round > reading->round) {
        SAY(self->next, " · round %u", reading->next_round);
    }
    SAY(self->next, " · %s", phrase_clock(reading->next_length_ns).text);
}

static void show_end(view *self, const rs_reading *reading, const board *known)
{
    /* A time of day would not say which day. */
    if (known->ends_wall_ns > 0 && reading->remaining_ns + reading->timeout_ns < DAY_NS) {
        unsigned minutes = (unsigned)((known->ends_wall_ns + SLOW_WALL_NS) % DAY_NS / RS_MINUTE);
        SAY(self->ends, "%s at %02u:%02u", reading->step < 0 ? "Starts" : "Ends", minutes / 60,
            minutes % 60);
    }
}

static void show_players(view *self, const rs_reading *reading, const board *known)
{
    player_hint hint = players_hint(reading, known);
    SAY(self->hint, "%s", hint.text);
    self->hint_lit = hint.lit;
    self->action = players_action(reading, known);
    self->row_count =
        players_list(self->list_heading, sizeof self->list_heading, self->rows, reading, known);
    if (self->rows[0].place[0]) {
        SAY(self->winner, "%s  ", self->rows[0].place);
        utf8_append(self->winner, sizeof self->winner, self->rows[0].name);
    }
}

static void show_connection(view *self, const rs_reading *reading, const board *known)
{
    if (reading->status == RS_STATUS_HOLDOVER) {
        SAY(self->connection, "Holdover");
        SAY(self->figures, "±%s · %s", view_span(reading->bound_ns).text,
            known->woken ? "not synced since waking" : "the server is silent");
        return;
    }
    SAY(self->connection, "Synced");
    SAY(self->figures, "±%s · round trip %s", view_span(reading->bound_ns).text,
        view_span(reading->rtt_ns).text);
    if (known->screens > 0) {
        SAY(self->figures, " · %u screen%s", known->screens, known->screens == 1 ? "" : "s");
    }
}

static void show_match(view *self, const rs_reading *reading, const board *known)
{
    self->colour = reading->colour;
    show_state(self, reading);
    if (reading->timeout_ns > 0) {
        show_timeout(self, reading);
    } else {
        show_phase(self, reading);
        show_countdown(self, reading);
    }
    if (known->clean) {
        memset(self->round, 0, sizeof self->round);
        memset(self->state, 0, sizeof self->state);
        return;
    }
    SAY(self->title, "%s", reading->full_title);
    SAY(self->message, "%s", known->message);
    show_next(self, reading);
    show_end(self, reading, known);
    show_players(self, reading, known);
    show_connection(self, reading, known);
}

static void choose_brief(view *self)
{
    const char *holdover = self->status == RS_STATUS_HOLDOVER ? self->connection : "";
    const char *const choices[] = {self->notice, holdover,   self->winner,
                                   self->state,  self->hint, self->round};
    for (size_t i = 0; i < sizeof choices / sizeof *choices && !self->brief[0]; i++) {
        utf8_append(self->brief, sizeof self->brief, choices[i]);
    }
}

void view_make(view *self, const rs_reading *reading, const board *known)
{
    memset(self, 0, sizeof *self);
    self->status = reading->status;
    self->clean = known->clean;
    if (!known->clean) {
        SAY(self->name, "%s", reading->name[0] ? reading->name : known->name);
    }
    /* An operator must see what a key did, however bare the screen. */
    if (!known->clean || known->is_operator) {
        SAY(self->notice, "%s", known->notice.text);
    }
    if (reading_has_time(reading)) {
        show_match(self, reading, known);
    } else {
        show_unsynced(self, reading, known);
    }
    choose_brief(self);
    self->colours = palette_for(self->tone, self->colour);
}

bool view_is_news(const view *next, const view *shown, int64_t shown_for_ns)
{
    /* Bytes can be compared, since view_make zeroes the padding too. */
    size_t compared = shown_for_ns < FIGURES_NS ? offsetof(view, figures) : sizeof(view);
    return memcmp(next, shown, compared) != 0;
}
