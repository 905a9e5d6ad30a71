#include "server/core/verdict.h"

#include "shared/checks.h"

/* Screens show a phase for a lead after the command that ends it. The game knows better. */
static bool was_cut_short(const timeline *line, const position *then)
{
    int64_t at_ns = then->point.at_ns;
    for (const anchor *next = then->coming; next; next = timeline_at(line, next->at_ns).coming) {
        if (next->cuts && next->given_ns < at_ns) {
            return timeline_at(line, next->at_ns - 1).point.began_ns == then->point.began_ns;
        }
    }
    return false;
}

rs_result verdict_on(const timeline *line, const char *phase_name, int64_t at_ns, rs_verdict *out)
{
    position then = timeline_at(line, at_ns);
    REQUIRE(schedule_find(then.schedule, phase_name, 0) ||
                schedule_find(&line->schedule, phase_name, 0),
            RS_ERR_MATCH);
    bool counts =
        then.phase && strcmp(then.phase->name, phase_name) == 0 && !was_cut_short(line, &then);
    *out = (rs_verdict){.in_time = counts && then.state == RS_STATE_RUNNING,
                        .server_ns = at_ns,
                        .round = then.race.round,
                        .remaining_ns = then.point.remaining_ns,
                        .in_overtime = counts && then.state == RS_STATE_OVERTIME};
    return RS_OK;
}
