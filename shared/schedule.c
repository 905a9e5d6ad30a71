#include "shared/schedule.h"

#include "shared/checks.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <stdlib.h>
#include <string.h>

/* Keeps the list sorted, longest first, and without repeats. */
static void insert_warning(int64_t warn_ns[RS_MAX_WARNINGS], int64_t new_ns)
{
    for (size_t i = 0; i < RS_MAX_WARNINGS && new_ns != warn_ns[i]; i++) {
        int64_t shorter_ns = min_i64(warn_ns[i], new_ns);
        warn_ns[i] = max_i64(warn_ns[i], new_ns);
        new_ns = shorter_ns;
    }
}

/* Field by field into zeros, so that equal phases have equal bytes. */
static void copy_settings(phase *out, const rs_phase *in)
{
    out->length_ns = in->length_ns;
    out->end = in->end;
    out->once = in->once;
    out->between = in->between;
    out->buzzer = in->buzzer || in->press_stops;
    out->press_stops = in->press_stops;
    out->lockout_ns = in->lockout_ns;
    out->colour = in->colour ? RS_COLOUR(in->colour) : 0;
    out->counts_up = in->counts_up;
}

static rs_result copy_phase(phase *out, const rs_phase *in)
{
    copy_settings(out, in);
    REQUIRE(in->lockout_ns >= 0 && in->lockout_ns <= RS_MAX_LENGTH, RS_ERR_RANGE);
    REQUIRE(utf8_copy(out->name, sizeof out->name, in->name) && out->name[0], RS_ERR_TEXT);
    REQUIRE(utf8_copy(out->label, sizeof out->label, in->label), RS_ERR_TEXT);
    REQUIRE(in->length_ns >= RS_MILLISECOND && in->length_ns <= RS_MAX_LENGTH, RS_ERR_RANGE);
    REQUIRE((unsigned)in->end <= RS_END_OVERTIME, RS_ERR_RANGE);
    for (size_t i = 0; i < RS_MAX_WARNINGS && in->warn_ns[i]; i++) {
        REQUIRE(in->warn_ns[i] > 0 && in->warn_ns[i] <= RS_MAX_LENGTH, RS_ERR_RANGE);
        insert_warning(out->warn_ns, in->warn_ns[i]);
    }
    if (!out->label[0]) {
        utf8_append(out->label, sizeof out->label, out->name);
        if (out->label[0] >= 'a' && out->label[0] <= 'z') {
            out->label[0] += 'A' - 'a';
        }
    }
    return RS_OK;
}

static rs_result copy_head(schedule_head *out, const rs_match *in)
{
    *out = (schedule_head){.rounds = in->rounds,
                           .start = in->start,
                           .min_players = in->min_players ? in->min_players : 1,
                           .phase_count = (uint32_t)in->phase_count};
    const char *room = in->room && in->room[0] ? in->room : "main";
    REQUIRE(utf8_copy(out->room, sizeof out->room, room), RS_ERR_TEXT);
    REQUIRE(utf8_copy(out->title, sizeof out->title, in->title), RS_ERR_TEXT);
    REQUIRE(in->rounds <= RS_MAX_ROUNDS && (unsigned)in->start <= RS_START_AT, RS_ERR_RANGE);
    return RS_OK;
}

rs_result schedule_from_match(schedule *self, const rs_match *match)
{
    *self = (schedule){0};
    REQUIRE_STRUCT(match);
    REQUIRE(match->phase_count > 0, RS_ERR_MATCH);
    REQUIRE(match->phases, RS_ERR_NULL);
    REQUIRE_SIZE(match->phase_size, match->phases);
    REQUIRE(match->phase_count <= RS_MAX_PHASES, RS_ERR_RANGE);
    schedule_head head;
    TRY(copy_head(&head, match));
    REQUIRE(schedule_begin(self, &head), RS_ERR_MEMORY);
    for (size_t i = 0; i < match->phase_count; i++) {
        rs_phase whole = {0};
        memcpy(&whole, (const char *)match->phases + i * match->phase_size,
               match->phase_size == sizeof whole ? sizeof whole : FIRST_END(&whole));
        TRY(copy_phase(&self->phases[i], &whole));
    }
    return schedule_finish(self) ? RS_OK : RS_ERR_MATCH;
}

bool schedule_begin(schedule *self, const schedule_head *head)
{
    *self = (schedule){.head = *head,
                       .phases = calloc(head->phase_count ? head->phase_count : 1, sizeof(phase))};
    return self->phases != NULL;
}

bool schedule_copy(schedule *self, const schedule *other)
{
    if (!schedule_begin(self, &other->head)) {
        return false;
    }
    memcpy(self->phases, other->phases, other->head.phase_count * sizeof(phase));
    return schedule_finish(self);
}

void schedule_free(schedule *self)
{
    free(self->phases);
    self->phases = NULL;
}

/* Counts the phases of one kind from `*next` on, and moves past them. */
static int64_t take_phases(const schedule *self, uint32_t *next, bool once, bool between)
{
    uint32_t first = *next;
    while (*next < self->head.phase_count && self->phases[*next].once == once &&
           self->phases[*next].between == between) {
        ++*next;
    }
    return *next - first;
}

static int64_t unattended_round_length(const schedule *self)
{
    int64_t round_ns = 0;
    for (int64_t i = self->once_steps; i < self->head.phase_count; i++) {
        if (self->phases[i].end != RS_END_ADVANCE) {
            return 0;
        }
        round_ns += self->phases[i].length_ns;
    }
    return round_ns;
}

bool schedule_finish(schedule *self)
{
    uint32_t next = 0;
    int64_t once = take_phases(self, &next, true, false);
    int64_t always = take_phases(self, &next, false, false);
    int64_t between = take_phases(self, &next, false, true);
    self->once_steps = once;
    self->round_steps = always + between;
    self->round_ns = unattended_round_length(self);
    self->has_buzzer = false;
    for (uint32_t i = 0; i < self->head.phase_count; i++) {
        self->has_buzzer |= self->phases[i].buzzer;
    }
    bool endless = self->head.rounds == 0 && self->round_steps > 0;
    self->end_step = endless ? INT64_MAX : once + self->head.rounds * self->round_steps - between;
    return next == self->head.phase_count && once + always > 0;
}

schedule schedule_with_rounds(const schedule *self, uint32_t rounds)
{
    schedule changed = *self;
    changed.head.rounds = rounds;
    schedule_finish(&changed);
    return changed;
}

bool schedule_equals(const schedule *self, const schedule *other)
{
    return memcmp(&self->head, &other->head, sizeof self->head) == 0 &&
           memcmp((const char *)self->phases, (const char *)other->phases,
                  self->head.phase_count * sizeof(phase)) == 0;
}

const phase *schedule_phase(const schedule *self, int64_t step)
{
    if (step < 0 || step >= self->end_step) {
        return NULL;
    }
    if (step < self->once_steps) {
        return &self->phases[step];
    }
    return &self->phases[self->once_steps + (step - self->once_steps) % self->round_steps];
}

uint32_t schedule_round(const schedule *self, int64_t step)
{
    int64_t into_rounds = min_i64(step, self->end_step - 1) - self->once_steps;
    return into_rounds < 0 ? 1 : (uint32_t)min_i64(into_rounds / self->round_steps + 1, UINT32_MAX);
}

const phase *schedule_find(const schedule *self, const char *name, uint32_t earlier)
{
    for (uint32_t i = 0; i < self->head.phase_count; i++) {
        if (strcmp(self->phases[i].name, name) == 0 && earlier-- == 0) {
            return &self->phases[i];
        }
    }
    return NULL;
}

uint32_t schedule_earlier_namesakes(const schedule *self, const phase *part)
{
    uint32_t count = 0;
    for (const phase *other = self->phases; other < part; other++) {
        count += strcmp(other->name, part->name) == 0;
    }
    return count;
}

int64_t schedule_step(const schedule *self, const phase *part, uint32_t round)
{
    if (!part || round == 0 || (part->once && round > 1)) {
        return NO_STEP;
    }
    int64_t step = (part - self->phases) + (round - 1) * self->round_steps;
    return step < self->end_step ? step : NO_STEP;
}

int64_t schedule_find_buzzer(const schedule *self, int64_t step, int direction)
{
    for (uint32_t looked = 0; looked <= self->head.phase_count; looked++, step += direction) {
        const phase *part = schedule_phase(self, step);
        if (part && part->buzzer) {
            return step;
        }
    }
    return NO_STEP;
}
