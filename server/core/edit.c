#include "server/core/edit.h"

#include "shared/nanos.h"

/* A time of day never comes out twice as quite the same server time. */
#define SAME_START_NS RS_SECOND

static bool moves_start(const description *from, const description *to)
{
    int64_t moved_ns = to->start_ns - from->start_ns;
    return to->schedule.head.start == RS_START_AT &&
           (moved_ns >= SAME_START_NS || moved_ns <= -SAME_START_NS);
}

/* No phase has been entered, so the first one takes the edit like the others. */
static void edit_before_start(anchor *point, const description *from, const description *to)
{
    const schedule *phases = &to->schedule;
    bool counts_down = point->step == STEP_BEFORE_START;
    /* One that was reset after its start waits for the operator, unless the new start is to come.
     */
    bool follows_start = counts_down || to->start_ns > point->at_ns;
    if (phases->head.start != from->schedule.head.start ||
        (follows_start && moves_start(from, to))) {
        uint32_t rewinds = point->rewinds;
        *point =
            anchor_beginning(phases, phases->head.start, to->start_ns, point->run, point->at_ns);
        point->rewinds = rewinds + 1;
    } else if (!counts_down && phases->phases->length_ns != from->schedule.phases->length_ns) {
        point->remaining_ns = point->length_ns = point->planned_ns = phases->phases->length_ns;
    }
}

static bool find_again(anchor *point, const schedule *played, const schedule *edited)
{
    const phase *running = schedule_phase(played, point->step);
    const phase *found =
        schedule_find(edited, running->name, schedule_earlier_namesakes(played, running));
    int64_t step = schedule_step(edited, found, schedule_round(played, point->step));
    if (step == NO_STEP) {
        return false;
    }
    point->rewinds += step != point->step; /* its number may be one that was played before */
    point->step = step;
    if (found->end != RS_END_OVERTIME) {
        point->remaining_ns = max_i64(point->remaining_ns, 0); /* overtime is not carried on */
    }
    return true;
}

bool edit_outlook(outlook *self, const description *from, const description *to)
{
    anchor *point = &self->point;
    schedule played = outlook_schedule(self, &from->schedule);
    uint32_t rounds = to->schedule.head.rounds;
    bool changes_rounds = rounds != from->schedule.head.rounds;
    self->rounds = changes_rounds ? rounds : self->rounds;
    if (point->step >= played.end_step) {
        uint32_t last = played.head.rounds ? played.head.rounds : 1;
        outlook_carry_on(self, &to->schedule, last, changes_rounds);
        return true;
    }
    if (point->step == STEP_BEFORE_START || point->motion == MOTION_WAITING) {
        edit_before_start(point, from, to);
        return true;
    }
    schedule edited = outlook_schedule(self, &to->schedule);
    return find_again(point, &played, &edited);
}
