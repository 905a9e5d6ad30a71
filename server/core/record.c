#include "server/core/record.h"

#include "server/core/steer.h"
#include "shared/checks.h"
#include "shared/layout.h"
#include "shared/names.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <stdlib.h>

#define MAX_BARS RS_MAX_LISTED

typedef struct {
    undoable what;
    outlook before;
} undo_entry;

/* `who` led the race that was reopened as `opening`, or is zeros if nobody did. */
typedef struct {
    uint32_t round;
    uint32_t opening;
    uint32_t reopened;
    identity who;
} bar;

struct record {
    timeline line;
    outlook latest; /* its anchor is the plan's last */
    notice notice;
    int64_t start_ns;
    uint32_t described_rounds;
    uint64_t last_run; /* the highest so far: undo brings back lower ones */
    uint32_t last_opening;
    uint32_t undo_count;
    uint32_t bar_count;
    undo_entry undo[RS_MAX_UNDO]; /* oldest first */
    bar bars[MAX_BARS];           /* likewise */
};

/* Removes the first `dropped` of an array's items. */
static void drop_oldest(void *items, size_t item_size, uint32_t *count, uint32_t dropped)
{
    *count -= dropped;
    memmove(items, (char *)items + dropped * item_size, *count * item_size);
}

record *record_create(const description *match, uint64_t run, int64_t now_ns)
{
    record *self = calloc(1, sizeof *self);
    if (!self || !schedule_copy(&self->line.schedule, &match->schedule)) {
        record_destroy(self);
        return NULL;
    }
    const schedule_head *head = &match->schedule.head;
    self->latest = (outlook){
        .point = anchor_beginning(&match->schedule, head->start, match->start_ns, run, now_ns),
        .rounds = head->rounds};
    self->line.plan = (plan){.revision = 1, .count = 1, .anchors = {self->latest.point}};
    self->start_ns = match->start_ns;
    self->described_rounds = self->latest.rounds;
    self->last_run = run;
    return self;
}

record *record_copy(const record *other)
{
    record *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = *other;
    self->line.earlier = NULL;
    if (!schedule_copy(&self->line.schedule, &other->line.schedule)) {
        record_destroy(self);
        return NULL;
    }
    return self;
}

void record_destroy(record *self)
{
    if (self) {
        timeline_free(&self->line);
        free(self);
    }
}

bool record_update(record *self, record *next, int64_t now_ns)
{
    bool edited = timeline_update(&self->line, &next->line, now_ns);
    next->line = self->line;
    *self = *next;
    free(next);
    return edited;
}

const timeline *record_timeline(const record *self)
{
    return &self->line;
}

const notice *record_notice(const record *self)
{
    return &self->notice;
}

int64_t record_start(const record *self)
{
    return self->start_ns;
}

undoable record_undoable(const record *self)
{
    return self->undo_count ? self->undo[self->undo_count - 1].what : (undoable){0};
}

/* Follows the race back through each reopening. */
bool record_bars(const record *self, race which, const identity *who)
{
    for (uint32_t i = self->bar_count; i-- > 0;) {
        const bar *entry = &self->bars[i];
        if (entry->round == which.round && entry->opening == which.opening) {
            if ((entry->who.client_id || entry->who.name[0]) &&
                identity_matches(&entry->who, who)) {
                return true;
            }
            which.opening = entry->reopened;
        }
    }
    return false;
}

/* ---- From outlook to plan ---- */

/* Older anchors mean nothing under another schedule, so an edit begins the plan afresh. */
static void plan_outlook(record *self, outlook next, bool afresh, int64_t now_ns)
{
    plan *points = &self->line.plan;
    schedule played = outlook_schedule(&next, &self->line.schedule);
    if (afresh || played.head.rounds != self->line.schedule.head.rounds) {
        points->count = 0;
    } else if (points->anchors[points->count - 1].at_ns == next.point.at_ns) {
        points->count--;
    }
    while (points->count == MAX_ANCHORS ||
           (points->count > 1 && points->anchors[1].at_ns < now_ns - HISTORY_NS)) {
        drop_oldest(points->anchors, sizeof(anchor), &points->count, 1);
    }
    self->latest = outlook_within_limits(next);
    self->line.schedule = played;
    points->anchors[points->count++] = self->latest.point;
    points->undo = record_undoable(self).command;
    points->revision++;
}

static outlook outlook_then(const record *self, int64_t at_ns)
{
    return outlook_at(self->latest, &self->line.schedule, max_i64(at_ns, self->latest.point.at_ns));
}

void record_freeze(record *self, int64_t now_ns)
{
    const schedule *phases = &self->line.schedule;
    for (uint32_t i = 0; i < self->undo_count; i++) {
        self->undo[i].before = outlook_frozen(self->undo[i].before, phases, now_ns);
    }
    plan_outlook(self, outlook_frozen(self->latest, phases, now_ns), true, now_ns);
}

/* ---- Commands ---- */

static rs_result undo(record *self, outlook *next, char note[RS_TEXT_SIZE])
{
    REQUIRE(self->undo_count > 0, RS_ERR_NO_UNDO);
    const undo_entry *latest = &self->undo[--self->undo_count];
    utf8_append(note, RS_TEXT_SIZE, "took back ");
    utf8_append(note, RS_TEXT_SIZE, command_name(latest->what.command));
    uint32_t rewinds = next->point.rewinds;
    *next = outlook_at(latest->before, &self->line.schedule, next->point.at_ns);
    next->point.rewinds = (uint32_t)max_i64(next->point.rewinds, rewinds) + 1;
    return RS_OK;
}

static void add_bar(record *self, const anchor *reopened, const identity *first)
{
    drop_oldest(self->bars, sizeof(bar), &self->bar_count, self->bar_count == MAX_BARS);
    self->bars[self->bar_count++] =
        (bar){.round = schedule_round(&self->line.schedule, reopened->step),
              .opening = self->last_opening,
              .reopened = reopened->opening,
              .who = first ? *first : (identity){0}};
}

static rs_result steer(record *self, outlook *next, const msg_command *command, int64_t given_ns,
                       const char **refusal)
{
    const outlook before = *next;
    steering with = {.schedule = &self->line.schedule,
                     .start_ns = self->start_ns,
                     .fresh_run = self->last_run + 1,
                     .fresh_opening = self->last_opening + 1};
    rs_result result = steer_command(next, &with, command);
    *refusal = with.refusal;
    self->last_run += next->point.run != before.point.run;
    self->last_opening += next->point.opening == with.fresh_opening;
    if (outlook_has_moved(&before, next)) {
        drop_oldest(self->undo, sizeof(undo_entry), &self->undo_count,
                    self->undo_count == RS_MAX_UNDO);
        self->undo[self->undo_count++] = (undo_entry){{command->type, command->all_rooms, given_ns},
                                                      outlook_within_limits(before)};
    }
    return result;
}

/* A game judges inputs by when the phase was ended, not by when the screens showed it. */
static void mark_cut(const record *self, const anchor *before, outlook *next, int64_t given_ns)
{
    anchor after = outlook_at(*next, &self->line.schedule, before->at_ns).point;
    bool ends =
        after.began_ns != before->began_ns || (before->remaining_ns > 0 && after.remaining_ns <= 0);
    next->point.cuts = before->cuts || ends;
    next->point.given_ns = before->cuts ? before->given_ns : given_ns;
}

rs_result record_command(record *self, const msg_command *command, const identity *first,
                         timing when, char words[RS_TEXT_SIZE])
{
    if (command->type == RS_COMMAND_MESSAGE) {
        self->notice.at_ns = when.at_ns;
        memcpy(self->notice.text, command->text, sizeof self->notice.text);
        return RS_OK;
    }
    outlook next = outlook_then(self, when.at_ns);
    const anchor before = next.point;
    const char *refusal = NULL;
    rs_result result = command->type == RS_COMMAND_UNDO
                           ? undo(self, &next, words)
                           : steer(self, &next, command, when.given_ns, &refusal);
    if (result != RS_OK) {
        utf8_append(words, RS_TEXT_SIZE, refusal ? refusal : rs_strerror(result));
        return result;
    }
    if (command->type == RS_COMMAND_REOPEN) {
        add_bar(self, &before, first);
    }
    mark_cut(self, &before, &next, when.given_ns);
    plan_outlook(self, next, false, when.given_ns);
    return RS_OK;
}

/* ---- Edits ---- */

static bool carry_over(const record *self, outlook *edited, const description *match, int64_t at_ns)
{
    description old = {.schedule =
                           schedule_with_rounds(&self->line.schedule, self->described_rounds),
                       .start_ns = self->start_ns};
    *edited = outlook_at(*edited, &old.schedule, at_ns);
    return edit_outlook(edited, &old, match);
}

/* An outlook whose phase is gone cannot be brought back, and nor can those before it. */
static void edit_undo(record *self, const description *match, int64_t at_ns)
{
    for (uint32_t i = self->undo_count; i-- > 0;) {
        outlook *before = &self->undo[i].before;
        if (!carry_over(self, before, match, at_ns)) {
            drop_oldest(self->undo, sizeof(undo_entry), &self->undo_count, i + 1);
            return;
        }
        *before = outlook_within_limits(*before);
    }
}

static rs_result refuse_edit(const record *self, const description *match, int64_t at_ns,
                             char reason[RS_TEXT_SIZE])
{
    const schedule *phases = &self->line.schedule;
    int64_t step = outlook_then(self, at_ns).point.step;
    const char *const words[] = {
        match->source,         match->source[0] ? ": " : "",       "the room '", phases->head.room,
        "' is in the phase '", schedule_phase(phases, step)->name, "' of round "};
    for (size_t i = 0; i < sizeof words / sizeof words[0]; i++) {
        utf8_append(reason, RS_TEXT_SIZE, words[i]);
    }
    utf8_append_number(reason, RS_TEXT_SIZE, schedule_round(phases, step), 1);
    utf8_append(reason, RS_TEXT_SIZE, ", which the edit removes");
    return RS_ERR_EDIT;
}

rs_result record_edit(record *self, const description *match, timing when,
                      char reason[RS_TEXT_SIZE])
{
    const outlook before = outlook_then(self, when.at_ns);
    outlook next = before;
    if (!carry_over(self, &next, match, next.point.at_ns)) {
        return refuse_edit(self, match, when.at_ns, reason);
    }
    edit_undo(self, match, next.point.at_ns);
    schedule played = outlook_schedule(&next, &match->schedule);
    bool edited = !schedule_equals(&played, &self->line.schedule);
    schedule_free(&self->line.schedule);
    REQUIRE(schedule_copy(&self->line.schedule, &played), RS_ERR_MEMORY);
    self->start_ns = match->start_ns;
    self->described_rounds = match->schedule.head.rounds;
    if (edited || outlook_has_moved(&before, &next)) {
        plan_outlook(self, next, edited, when.given_ns);
    }
    return RS_OK;
}

/* ---- The saved record ---- */

void record_layout_1(wire *w, record *self)
{
    plan *points = &self->line.plan;
    *points = (plan){0};
    wire_server_time(w, &self->start_ns);
    wire_plan(w, points, false);
    wire_notice(w, &self->notice);
    self->latest.point = points->anchors[points->count - (points->count > 0)];
    self->last_run = self->latest.point.run;
}

static void schedule_layout(wire *w, schedule *phases)
{
    schedule_head head = w->reading ? (schedule_head){0} : phases->head;
    wire_schedule_head(w, &head);
    if (w->reading) {
        schedule_free(phases);
        wire_require(w, schedule_begin(phases, &head), "out of memory");
    }
    for (uint32_t i = 0; i < head.phase_count && phases->phases; i++) {
        wire_phase(w, &phases->phases[i]);
    }
    wire_require(w, phases->phases && schedule_finish(phases), "its phases are out of order");
}

static void bar_layout(wire *w, bar *saved)
{
    wire_u32(w, &saved->round);
    wire_u32(w, &saved->opening);
    wire_u32(w, &saved->reopened);
    wire_u64(w, &saved->who.client_id);
    wire_text(w, saved->who.name, sizeof saved->who.name);
}

void record_layout(wire *w, record *self)
{
    const plan *points = &self->line.plan;
    schedule_layout(w, &self->line.schedule);
    wire_server_time(w, &self->start_ns);
    wire_plan(w, &self->line.plan, true);
    wire_notice(w, &self->notice);
    outlook_layout(w, &self->latest);
    wire_require(w,
                 w->fault ||
                     (self->latest.point.at_ns == points->anchors[points->count - 1].at_ns &&
                      outlook_schedule(&self->latest, &self->line.schedule).end_step ==
                          self->line.schedule.end_step),
                 "its plan and its outlook differ");
    wire_uint(w, &self->described_rounds, 4, RS_MAX_ROUNDS);
    wire_u64(w, &self->last_run);
    wire_u32(w, &self->last_opening);
    wire_uint(w, &self->undo_count, 1, RS_MAX_UNDO);
    for (uint32_t i = 0; i < self->undo_count; i++) {
        WIRE_ENUM(w, self->undo[i].what.command, RS_COMMAND_RELOAD);
        wire_bool(w, &self->undo[i].what.all_rooms);
        wire_server_time(w, &self->undo[i].what.given_ns);
        outlook_layout(w, &self->undo[i].before);
    }
    wire_uint(w, &self->bar_count, 1, MAX_BARS);
    for (uint32_t i = 0; i < self->bar_count; i++) {
        bar_layout(w, &self->bars[i]);
    }
}
