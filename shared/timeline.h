/* Plan + server time -> where the match stands.
 *
 * The server and every client run this one function on the same plan, so they agree, and no
 * packet has to arrive at the moment when a phase ends. */
#ifndef SHARED_TIMELINE_H
#define SHARED_TIMELINE_H

#include "shared/schedule.h"

#define MAX_ANCHORS       16
#define STEP_BEFORE_START INT64_C(-1) /* counting down to a set start */
#define MAX_STEP          (INT64_C(1) << 56)

typedef enum {
    MOTION_WAITING,
    MOTION_RUNNING,
    MOTION_PAUSED
} motion;

/* Where the match stands at one server time. Left alone, all later times follow from it. */
typedef struct {
    int64_t at_ns;
    uint64_t run;
    int64_t step;
    int64_t remaining_ns;
    int64_t length_ns;
    int64_t began_ns;
    uint32_t rewinds;
    motion motion;
} anchor;

/* One anchor for each recent or pending command, in order of time. There is at least one. */
typedef struct {
    uint64_t revision;
    uint32_t count;
    anchor anchors[MAX_ANCHORS];
} plan;

/* Takes time in proportion to the phases in a round, however many rounds have passed. */
anchor timeline_at(const schedule *match, const plan *course, int64_t server_ns);

rs_state timeline_state(const schedule *match, const anchor *now);

/* Would a press count? */
bool timeline_buzzer_open(const schedule *match, const anchor *now);

/* When the next pending command takes effect, or RS_NEVER. */
int64_t timeline_next_command(const plan *course, int64_t server_ns);

/* When the phase or the state may next change, or RS_NEVER. */
int64_t timeline_next_change(const plan *course, const anchor *now);

#endif
