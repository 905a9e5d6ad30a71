#include "server/core/steer.h"

#include "shared/checks.h"
#include "shared/nanos.h"

/* One command at work. */
typedef struct {
    outlook *outlook;
    anchor *point;
    steering *with;
    schedule phases; /* with all the rounds that are wanted, even after an early finish */
    rs_state state;
    uint32_t round;
} move;

static rs_result refuse(const move *self, rs_result result, const char *why)
{
    self->with->refusal = why;
    return result;
}

static void set_motion(anchor *point, motion wanted)
{
    point->motion = wanted;
    point->resumes_ns = 0;
}

/* ---- Going on ---- */

static rs_result reset(const move *self)
{
    rs_start start = self->phases.head.start;
    bool start_has_passed = start == RS_START_AT && self->with->start_ns <= self->point->at_ns;
    *self->point =
        anchor_beginning(&self->phases, start_has_passed ? RS_START_OPERATOR : start,
                         self->with->start_ns, self->with->fresh_run, self->point->at_ns);
    self->outlook->last_round = 0;
    return RS_OK;
}

/* A phase that is only there until the operator says go. */
static bool is_interlude(const phase *current)
{
    return !current || (current->end == RS_END_HOLD && (current->once || current->between));
}

/* Whatever waits goes on. A round is never cut short, so a second press is safe. */
static rs_result start(const move *self)
{
    anchor *point = self->point;
    if (self->state == RS_STATE_WAITING) {
        point->began_ns = point->at_ns;
    } else if (self->state == RS_STATE_HELD ||
               (self->state == RS_STATE_RUNNING &&
                is_interlude(schedule_phase(&self->phases, point->step)))) {
        anchor_enter(point, &self->phases, point->step + 1);
    } else if (self->state != RS_STATE_PAUSED) {
        return RS_ERR_STARTED;
    }
    set_motion(point, MOTION_RUNNING);
    return RS_OK;
}

/* A phase may run out within the lead. Naming the step to go to keeps the following one whole. */
static rs_result next(const move *self, int64_t to_step)
{
    anchor *point = self->point;
    if (self->state == RS_STATE_WAITING) {
        return to_step == 0 ? start(self) : RS_ERR_NOT_STARTED;
    }
    REQUIRE(to_step >= 0 && to_step <= point->step + 1, RS_ERR_RANGE);
    if (to_step == 0 || to_step > point->step) {
        anchor_enter(point, &self->phases, point->step + 1);
    }
    return RS_OK;
}

static rs_result pause_or_resume(const move *self, const msg_command *command)
{
    REQUIRE(self->state != RS_STATE_WAITING, RS_ERR_NOT_STARTED);
    set_motion(self->point, command->type == RS_COMMAND_RESUME ? MOTION_RUNNING : MOTION_PAUSED);
    if (command->type == RS_COMMAND_TIMEOUT) {
        REQUIRE(command->value > 0, refuse(self, RS_ERR_RANGE, "a time-out needs a length"));
        self->point->resumes_ns = min_i64(self->point->at_ns + command->value, MAX_SERVER_NS);
    }
    return RS_OK;
}

/* Taking off more than is left ends this phase, and takes nothing from the next. */
static rs_result add(anchor *point, int64_t added_ns)
{
    if (added_ns < 0) {
        REQUIRE(point->remaining_ns > 0, RS_ERR_NO_TIME);
        REQUIRE(point->motion != MOTION_WAITING || -added_ns < point->remaining_ns,
                RS_ERR_NOT_STARTED);
        added_ns = max_i64(added_ns, -point->remaining_ns);
    }
    REQUIRE(point->remaining_ns + added_ns <= RS_MAX_LENGTH, RS_ERR_RANGE);
    point->remaining_ns += added_ns;
    point->length_ns = max_i64(point->length_ns + added_ns, 0);
    point->rewinds += added_ns > 0;
    return RS_OK;
}

/* This round becomes the last, for an endless match has no other end to go to. */
static rs_result finish(const move *self)
{
    int64_t end_step = outlook_end_after(self->outlook, &self->phases, self->round);
    schedule shortened = outlook_schedule(self->outlook, &self->phases);
    anchor_enter(self->point, &shortened, end_step);
    set_motion(self->point, MOTION_RUNNING);
    return RS_OK;
}

/* ---- Going elsewhere ---- */

static void open_afresh(const move *self)
{
    self->point->opening = self->with->fresh_opening;
}

static rs_result jump(const move *self, int64_t step)
{
    anchor *point = self->point;
    REQUIRE(schedule_phase(&self->phases, step), RS_ERR_NO_PHASE);
    anchor_enter(point, &self->phases, step);
    open_afresh(self);
    point->rewinds++;
    point->motion = point->motion == MOTION_WAITING ? MOTION_PAUSED : point->motion;
    self->outlook->last_round = 0;
    return RS_OK;
}

static rs_result back(const move *self)
{
    REQUIRE(self->point->step > 0, refuse(self, RS_ERR_NO_PHASE, "no phase comes before this one"));
    return jump(self, self->point->step - 1);
}

static char lower_case(char letter)
{
    return (char)(letter >= 'A' && letter <= 'Z' ? letter - 'A' + 'a' : letter);
}

/* As it is typed, or else in lower case, as a match file's names are. */
static const phase *find_as_typed(const schedule *phases, const char *typed, size_t length,
                                  uint32_t earlier)
{
    char name[RS_TEXT_SIZE] = "";
    memcpy(name, typed, length);
    const phase *exact = schedule_find(phases, name, earlier);
    for (char *at = name; *at; at++) {
        *at = lower_case(*at);
    }
    return exact ? exact : schedule_find(phases, name, earlier);
}

/* "speech", or "speech#2" for the second of that name. */
static const phase *phase_named(const schedule *phases, const char *typed)
{
    size_t end = strlen(typed);
    const phase *whole = find_as_typed(phases, typed, end, 0);
    uint32_t number = 0;
    for (uint32_t unit = 1; unit <= 10 && end > 0 && typed[end - 1] >= '0' && typed[end - 1] <= '9';
         unit *= 10) {
        number += unit * (uint32_t)(typed[--end] - '0');
    }
    bool is_numbered = !whole && number > 0 && end > 0 && typed[end - 1] == '#';
    return is_numbered ? find_as_typed(phases, typed, end - 1, number - 1) : whole;
}

/* Takes the round from "round 3" or "round 3 pairings", and returns what is left to name a phase.
 */
static const char *take_round(const char *typed, int64_t *round)
{
    const char *rest = typed;
    for (const char *word = "round"; *word; word++) {
        REQUIRE(lower_case(*rest++) == *word, typed);
    }
    int64_t number = 0;
    for (rest += *rest == ' '; *rest >= '0' && *rest <= '9' && number <= UINT32_MAX; rest++) {
        number = 10 * number + (*rest - '0');
    }
    REQUIRE(number > 0 && (*rest == ' ' || !*rest), typed);
    *round = number;
    return rest + (*rest == ' ');
}

static rs_result go_to(const move *self, int64_t round, const char *name)
{
    const schedule *phases = &self->phases;
    if (round == 0 && !phase_named(phases, name)) {
        name = take_round(name, &round);
    }
    const phase *first = &phases->phases[phases->round_steps > 0 ? phases->once_steps : 0];
    const phase *wanted = name[0] ? phase_named(phases, name) : first;
    REQUIRE(wanted, refuse(self, RS_ERR_NO_PHASE, "the match has no phase of that name"));
    if (round == 0) {
        round = wanted->once ? 1 : self->round;
    }
    bool has_round = round > 0 && round <= (phases->head.rounds ? phases->head.rounds : UINT32_MAX);
    REQUIRE(has_round, refuse(self, RS_ERR_NO_PHASE, "the match has no such round"));
    int64_t step = schedule_step(phases, wanted, (uint32_t)round);
    REQUIRE(step != NO_STEP,
            refuse(self, RS_ERR_NO_PHASE, "that phase is not played in that round"));
    return jump(self, step);
}

/* If the round's buzzer has run out, its phase is played again. */
static rs_result reopen(const move *self)
{
    anchor *point = self->point;
    REQUIRE(self->state != RS_STATE_WAITING, RS_ERR_NOT_STARTED);
    bool is_over = self->state == RS_STATE_FINISHED;
    int64_t step = schedule_find_buzzer(&self->phases, point->step - is_over, -1);
    REQUIRE(step != NO_STEP && schedule_round(&self->phases, step) == self->round,
            refuse(self, RS_ERR_CLOSED, "this round has had no buzzer"));
    open_afresh(self);
    set_motion(point, MOTION_RUNNING);
    bool runs_on = step == point->step && anchor_state(point, &self->phases) != RS_STATE_HELD;
    return runs_on ? RS_OK : jump(self, step);
}

static rs_result set_rounds(const move *self, int64_t rounds)
{
    REQUIRE(rounds >= 0 && rounds <= RS_MAX_ROUNDS, RS_ERR_RANGE);
    REQUIRE(rounds == 0 || rounds >= self->round,
            refuse(self, RS_ERR_RANGE, "the match is already past that round"));
    self->outlook->rounds = (uint32_t)rounds;
    schedule changed = schedule_with_rounds(&self->phases, (uint32_t)rounds);
    if (self->state == RS_STATE_FINISHED) {
        outlook_carry_on(self->outlook, &changed, self->round, true);
    } else if (self->point->step >= changed.end_step) {
        anchor_enter(self->point, &changed, changed.end_step);
    }
    return RS_OK;
}

/* ---- Commands ---- */

static rs_result apply_unless_finished(const move *self, const msg_command *command)
{
    REQUIRE(self->state != RS_STATE_FINISHED, RS_ERR_FINISHED);
    switch (command->type) {
    case RS_COMMAND_START:
        return start(self);
    case RS_COMMAND_PAUSE:
    case RS_COMMAND_RESUME:
    case RS_COMMAND_TIMEOUT:
        return pause_or_resume(self, command);
    case RS_COMMAND_ADD:
        return add(self->point, command->value);
    case RS_COMMAND_SET:
        REQUIRE(command->value >= 0, RS_ERR_RANGE);
        return add(self->point, command->value - self->point->remaining_ns);
    case RS_COMMAND_NEXT:
        return next(self, command->value);
    case RS_COMMAND_FINISH:
        return finish(self);
    default:
        return RS_ERR_RANGE;
    }
}

static rs_result apply(const move *self, const msg_command *command)
{
    switch (command->type) {
    case RS_COMMAND_RESET:
        return reset(self);
    case RS_COMMAND_GOTO:
        return go_to(self, command->value, command->text);
    case RS_COMMAND_BACK:
        return back(self);
    case RS_COMMAND_REOPEN:
        return reopen(self);
    case RS_COMMAND_ROUNDS:
        return set_rounds(self, command->value);
    default:
        return apply_unless_finished(self, command);
    }
}

rs_result steer_command(outlook *self, steering *with, const msg_command *command)
{
    schedule played = outlook_schedule(self, with->schedule);
    move work = {.outlook = self,
                 .point = &self->point,
                 .with = with,
                 .phases = schedule_with_rounds(with->schedule, self->rounds),
                 .state = anchor_state(&self->point, &played),
                 .round = schedule_round(&played, self->point.step)};
    REQUIRE(command->seen == SEEN_ANY || command->began_ns == self->point.began_ns,
            RS_ERR_MOVED_ON);
    return apply(&work, command);
}
