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
    anchor_advance(&self.point, &phases, server_ns);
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

int64_t outlook_end_after(outlook *self, const schedule *base, uint32_t round)
{
    round = (uint32_t)min_i64(round, RS_MAX_ROUNDS);
    int64_t end_step = schedule_with_rounds(base, round).end_step;
    self->last_round = end_step == schedule_with_rounds(base, self->rounds).end_step ? 0 : round;
    return end_step;
}

void outlook_carry_on(outlook *self, const schedule *base, uint32_t round, bool may_go_on)
{
    self->point.step = outlook_end_after(self, base, round);
    schedule wanted = schedule_with_rounds(base, self->rounds);
    if (may_go_on && schedule_phase(&wanted, self->point.step)) {
        self->last_round = 0;
        anchor_enter(&self->point, &wanted, self->point.step);
        self->point.rewinds++;
    }
}

outlook outlook_frozen(outlook self, const schedule *base, int64_t server_ns)
{
    self = outlook_at(self, base, max_i64(server_ns, self.point.at_ns));
    self.point.at_ns = server_ns;
    self.point.resumes_ns = 0;
    self.point.rewinds++; /* the screens have counted on, and will pass their cues again */
    if (self.point.motion == MOTION_RUNNING) {
        self.point.motion = MOTION_PAUSED;
    }
    return outlook_within_limits(self);
}

bool outlook_has_moved(const outlook *before, const outlook *after)
{
    const anchor *a = &before->point;
    const anchor *b = &after->point;
    return before->rounds != after->rounds || a->run != b->run || a->step != b->step ||
           a->began_ns != b->began_ns || a->remaining_ns != b->remaining_ns ||
           a->motion != b->motion || a->opening != b->opening || a->resumes_ns != b->resumes_ns;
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
