#include "server/core/course.h"

#include "shared/checks.h"
#include "shared/nanos.h"

#include <string.h>

/* A past anchor is kept this long, for a press that is still on its way. */
#define HISTORY_NS (2 * RS_SECOND)

static const anchor *last_anchor(const plan *course)
{
    return &course->anchors[course->count - 1];
}

static void enter_step(anchor *point, const schedule *match, int64_t step)
{
    const phase *entered = schedule_phase(match, step);
    point->step = step;
    point->began_ns = point->at_ns;
    point->length_ns = entered ? entered->length_ns : 0;
    point->remaining_ns = point->length_ns;
}

static anchor opening(course_context context, uint64_t run, int64_t at_ns, rs_start start)
{
    bool by_itself = start == RS_START_NOW || start == RS_START_AT;
    anchor point = {
        .at_ns = at_ns, .run = run, .motion = by_itself ? MOTION_RUNNING : MOTION_WAITING};
    enter_step(&point, context.match, start == RS_START_AT ? STEP_BEFORE_START : 0);
    if (start == RS_START_AT) {
        /* A start in the past is an overrun, which the timeline carries into the match. */
        point.remaining_ns = context.start_ns - at_ns;
        point.length_ns = max_i64(point.remaining_ns, 0);
    }
    return point;
}

plan course_begin(course_context context, uint64_t run)
{
    return (plan){.revision = 1,
                  .count = 1,
                  .anchors = {opening(context, run, context.now_ns, context.match->head.start)}};
}

static void reset(anchor *point, course_context context)
{
    rs_start start = context.match->head.start;
    bool start_has_passed = start == RS_START_AT && context.start_ns <= point->at_ns;
    *point = opening(context, point->run + 1, point->at_ns,
                     start_has_passed ? RS_START_OPERATOR : start);
}

/* A phase that is only there until the operator says go. */
static bool is_interlude(const schedule *match, int64_t step)
{
    const phase *current = schedule_phase(match, step);
    return !current || (current->end == RS_END_HOLD && (current->once || current->between));
}

/* Whatever waits goes on. A round is never cut short, so a second press is safe. */
static rs_result start(anchor *point, const schedule *match, rs_state state)
{
    if (state == RS_STATE_WAITING) {
        point->began_ns = point->at_ns;
    } else if (state == RS_STATE_HELD ||
               (state == RS_STATE_RUNNING && is_interlude(match, point->step))) {
        enter_step(point, match, point->step + 1);
    } else if (state != RS_STATE_PAUSED) {
        return RS_ERR_STARTED;
    }
    point->motion = MOTION_RUNNING;
    return RS_OK;
}

/* A phase may run out within the lead. Naming the step to go to keeps the following one whole. */
static rs_result next(anchor *point, const schedule *match, int64_t to_step)
{
    REQUIRE(to_step >= 0 && to_step <= point->step + 1, RS_ERR_RANGE);
    if (to_step == 0 || to_step > point->step) {
        enter_step(point, match, point->step + 1);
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

static rs_result apply(anchor *point, course_context context, rs_command_type type, int64_t value)
{
    if (type == RS_COMMAND_RESET) {
        reset(point, context);
        return RS_OK;
    }
    rs_state state = timeline_state(context.match, point);
    REQUIRE(state != RS_STATE_FINISHED, RS_ERR_FINISHED);
    switch (type) {
    case RS_COMMAND_START:
        return start(point, context.match, state);
    case RS_COMMAND_PAUSE:
    case RS_COMMAND_RESUME:
        REQUIRE(state != RS_STATE_WAITING, RS_ERR_NOT_STARTED);
        point->motion = type == RS_COMMAND_PAUSE ? MOTION_PAUSED : MOTION_RUNNING;
        return RS_OK;
    case RS_COMMAND_ADD:
        return add(point, value);
    case RS_COMMAND_NEXT:
        if (state == RS_STATE_WAITING) {
            return value == 0 ? start(point, context.match, state) : RS_ERR_NOT_STARTED;
        }
        return next(point, context.match, value);
    default:
        return RS_ERR_RANGE;
    }
}

/* Commands within an eighth of a lead share one instant and one anchor. So no flood of them can
 * have more than nine pending, and none needs to be refused. */
static int64_t effect_time(const plan *course, course_context context)
{
    int64_t full_lead_ns = context.now_ns + context.lead_ns;
    int64_t last_ns = last_anchor(course)->at_ns;
    return last_ns > full_lead_ns - context.lead_ns / 8 ? last_ns : full_lead_ns;
}

static void drop_oldest(plan *course)
{
    course->count--;
    memmove(course->anchors, course->anchors + 1, course->count * sizeof course->anchors[0]);
}

/* No real match comes near these limits, but a restored one may begin at them. Past them, a plan
 * could be neither sent nor saved. */
static anchor within_limits(anchor point)
{
    point.step = min_i64(point.step, MAX_STEP);
    point.remaining_ns = clamp_i64(point.remaining_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    point.length_ns = min_i64(point.length_ns, MAX_SERVER_NS);
    point.began_ns = clamp_i64(point.began_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    return point;
}

static void append(plan *course, anchor point, int64_t now_ns)
{
    if (last_anchor(course)->at_ns == point.at_ns) {
        course->count--;
    }
    while (course->count == MAX_ANCHORS ||
           (course->count > 1 && course->anchors[1].at_ns < now_ns - HISTORY_NS)) {
        drop_oldest(course);
    }
    course->anchors[course->count++] = point;
    course->revision++;
}

rs_result course_steer(plan *course, course_context context, rs_command_type type, int64_t value)
{
    anchor point = timeline_at(context.match, course, effect_time(course, context));
    TRY(apply(&point, context, type, value));
    append(course, within_limits(point), context.now_ns);
    return RS_OK;
}

void course_freeze(plan *course, const schedule *match, int64_t now_ns)
{
    anchor point = timeline_at(match, course, max_i64(now_ns, last_anchor(course)->at_ns));
    point.at_ns = now_ns;
    point.rewinds++; /* the screens have counted on, and will pass their cues again */
    if (point.motion == MOTION_RUNNING) {
        point.motion = MOTION_PAUSED;
    }
    *course =
        (plan){.revision = course->revision + 1, .count = 1, .anchors = {within_limits(point)}};
}

bool course_waits(const plan *course)
{
    return last_anchor(course)->motion == MOTION_WAITING;
}
