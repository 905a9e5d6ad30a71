#include "server/core/outlook.h"

#include "shared/layout.h"
#include "shared/nanos.h"

schedule outlook_schedule(const outlook *self, const schedule *base)
{
    return schedule_with_rounds(base, self->last_round ? self->last_round : self->rounds);
}

outlook outlook_at(outlook self, const schedule *base, int64_t server_ns)
{
    schedule phases = outlook_schedule(&self, base);
    self.point.cuts &= self.point.at_ns == server_ns;
    self.point = anchor_advance(self.point, &phases, server_ns);
    self.point.at_ns = server_ns;
    return self;
}

void anchor_enter(anchor *point, const schedule *phases, int64_t step)
{
    const phase *entered = schedule_phase(phases, step);
    point->step = step;
    point->began_ns = point->at_ns;
    point->remaining_ns = point->length_ns = point->planned_ns = entered ? entered->length_ns : 0;
}

anchor anchor_beginning(const schedule *phases, rs_start start, int64_t start_ns, uint64_t run,
                        int64_t at_ns)
{
    bool by_itself = start == RS_START_NOW || start == RS_START_AT;
    anchor point = {
        .at_ns = at_ns, .run = run, .motion = by_itself ? MOTION_RUNNING : MOTION_WAITING};
    anchor_enter(&point, phases, start == RS_START_AT ? STEP_BEFORE_START : 0);
    if (start == RS_START_AT) {
        /* A start in the past is an overrun, which the timeline carries into the match. */
        point.remaining_ns = start_ns - at_ns;
        point.length_ns = point.planned_ns = max_i64(point.remaining_ns, 0);
    }
    return point;
}

void outlook_carry_on(outlook *self, const schedule *base, uint32_t round, bool extended)
{
    int64_t end_step = schedule_with_rounds(base, round).end_step;
    self->last_round = extended ? 0 : round;
    schedule phases = outlook_schedule(self, base);
    if (schedule_phase(&phases, end_step)) {
        anchor_enter(&self->point, &phases, end_step);
        self->point.rewinds++;
    }
    self->point.step = end_step;
}

bool rounds_go_past(uint32_t rounds, uint32_t round)
{
    return rounds == 0 || rounds > round;
}

bool outlook_has_moved(const outlook *before, const outlook *after)
{
    const anchor *a = &before->point;
    const anchor *b = &after->point;
    return before->rounds != after->rounds || a->run != b->run || a->step != b->step ||
           a->remaining_ns != b->remaining_ns || a->motion != b->motion ||
           a->opening != b->opening || a->resumes_ns != b->resumes_ns;
}

/* No real match comes near these limits, but a restored one may begin at them. Past them, a plan
 * could be neither sent nor saved. */
outlook outlook_within_limits(outlook self)
{
    anchor *point = &self.point;
    point->step = min_i64(point->step, MAX_STEP);
    point->remaining_ns = clamp_i64(point->remaining_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    point->length_ns = min_i64(point->length_ns, MAX_SERVER_NS);
    point->began_ns = clamp_i64(point->began_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    return self;
}

void outlook_layout(wire *w, outlook *saved)
{
    wire_anchor(w, &saved->point);
    wire_uint(w, &saved->rounds, 4, RS_MAX_ROUNDS);
    wire_uint(w, &saved->last_round, 4, RS_MAX_ROUNDS);
}
