#include "shared/timeline.h"

#include "shared/nanos.h"

static const anchor *anchor_in_force(const plan *course, int64_t server_ns)
{
    uint32_t index = course->count - 1;
    while (index > 0 && course->anchors[index].at_ns > server_ns) {
        index--;
    }
    return &course->anchors[index];
}

/* Jumps over the whole rounds that fit in the time by which this phase has overrun. */
static void skip_rounds(const schedule *match, anchor *now)
{
    if (match->round_ns == 0 || now->step < match->once_steps) {
        return;
    }
    int64_t elapsed = -now->remaining_ns / match->round_ns;
    int64_t left = (match->end_step - 1 - now->step) / match->round_steps;
    int64_t rounds = min_i64(elapsed, left);
    now->step += rounds * match->round_steps;
    now->remaining_ns += rounds * match->round_ns;
}

/* The overrun is carried into the next phase, so that no error builds up from round to round. */
static void enter_next_phase(const schedule *match, anchor *now)
{
    const phase *next = schedule_phase(match, ++now->step);
    now->began_ns = now->at_ns + now->remaining_ns;
    now->length_ns = next ? next->length_ns : 0;
    now->remaining_ns += now->length_ns;
}

static rs_end end_of(const schedule *match, int64_t step)
{
    const phase *current = schedule_phase(match, step);
    if (current) {
        return current->end;
    }
    return step == STEP_BEFORE_START ? RS_END_ADVANCE : RS_END_HOLD;
}

anchor timeline_at(const schedule *match, const plan *course, int64_t server_ns)
{
    anchor now = *anchor_in_force(course, server_ns);
    if (now.motion == MOTION_RUNNING && server_ns > now.at_ns) {
        now.remaining_ns -= server_ns - now.at_ns;
        now.at_ns = server_ns;
    }

    /* Phases are half-open: the instant of zero belongs to the next one. */
    while (now.remaining_ns <= 0 && end_of(match, now.step) == RS_END_ADVANCE) {
        skip_rounds(match, &now);
        enter_next_phase(match, &now);
    }
    if (end_of(match, now.step) == RS_END_HOLD) {
        now.remaining_ns = max_i64(now.remaining_ns, 0);
    }
    now.at_ns = max_i64(server_ns, now.at_ns);
    return now;
}

rs_state timeline_state(const schedule *match, const anchor *now)
{
    if (now->step >= match->end_step) {
        return RS_STATE_FINISHED;
    }
    if (now->motion != MOTION_RUNNING) {
        return now->motion == MOTION_WAITING ? RS_STATE_WAITING : RS_STATE_PAUSED;
    }
    if (now->remaining_ns > 0) {
        return RS_STATE_RUNNING;
    }
    return end_of(match, now->step) == RS_END_HOLD ? RS_STATE_HELD : RS_STATE_OVERTIME;
}

bool timeline_buzzer_open(const schedule *match, const anchor *now)
{
    const phase *current = schedule_phase(match, now->step);
    rs_state state = timeline_state(match, now);
    return current && current->buzzer && (state == RS_STATE_RUNNING || state == RS_STATE_OVERTIME);
}

int64_t timeline_next_command(const plan *course, int64_t server_ns)
{
    for (uint32_t i = 0; i < course->count; i++) {
        if (course->anchors[i].at_ns > server_ns) {
            return course->anchors[i].at_ns;
        }
    }
    return RS_NEVER;
}

int64_t timeline_next_change(const plan *course, const anchor *now)
{
    bool counting_down = now->motion == MOTION_RUNNING && now->remaining_ns > 0;
    return min_i64(counting_down ? now->at_ns + now->remaining_ns : RS_NEVER,
                   timeline_next_command(course, now->at_ns));
}
