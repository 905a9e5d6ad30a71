/* Command -> plan: what each of the operator's commands does to a match. */
#ifndef SERVER_CORE_COURSE_H
#define SERVER_CORE_COURSE_H

#include "shared/timeline.h"

typedef struct {
    const schedule *match;
    int64_t start_ns; /* for RS_START_AT */
    int64_t now_ns;
    int64_t lead_ns;
} course_context;

/* The plan of a match that nobody has touched. */
plan course_begin(course_context context, uint64_t run);

/* Checks the command against where the match will stand when it takes effect, and adds an anchor
 * there. A refused command leaves the plan as it was. */
rs_result course_steer(plan *course, course_context context, rs_command_type type, int64_t value);

/* Stops the match at `now_ns`, with its pending commands applied. */
void course_freeze(plan *course, const schedule *match, int64_t now_ns);

/* Will the match still be waiting once every pending command has taken effect? */
bool course_waits(const plan *course);

#endif
