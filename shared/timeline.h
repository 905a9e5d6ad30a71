/* Schedule + plan + server time -> where the match stands.
 *
 * The server and every client run this one function on the same timeline, so they agree, and no
 * packet has to arrive at the moment when a phase ends. */
#ifndef SHARED_TIMELINE_H
#define SHARED_TIMELINE_H

#include "shared/schedule.h"

#define MAX_ANCHORS       16
#define STEP_BEFORE_START INT64_C(-1) /* counting down to a set start */
#define MAX_STEP          (INT64_C(1) << 56)

/* A past anchor or edit is kept this long, for a press that is still on its way. */
#define HISTORY_NS (2 * RS_SECOND)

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
    int64_t began_ns; /* it names this playing of the phase: an edit may renumber the steps */
    uint32_t rewinds;
    motion motion;
    int64_t planned_ns;
    uint32_t opening;
    int64_t resumes_ns; /* when a time-out ends; 0 if this is none */

    /* Known to the server alone */
    bool cuts;        /* its command ended the phase before it... */
    int64_t given_ns; /* ...and was given then */
} anchor;

/* One anchor for each recent or pending command, in order of time. There is at least one. */
typedef struct {
    uint64_t revision;
    uint32_t count;
    anchor anchors[MAX_ANCHORS];
    rs_command_type undo;
} plan;

/* An edit takes effect at its plan's first anchor. Until then the earlier timeline holds, which may
 * be waiting for its own instant in turn. */
typedef struct timeline {
    schedule schedule;
    plan plan;
    int64_t since_ns;
    struct timeline *earlier; /* owned; null if there is none */
} timeline;

/* One opening of the buzzer, with a ranking of its own. Round 0 is none. */
typedef struct {
    uint64_t run;
    uint32_t round;
    uint32_t opening;
} race;

/* It points into its timeline. */
typedef struct {
    anchor point;
    const schedule *schedule;
    const phase *phase; /* null before the start and after the end */
    rs_state state;
    race race;
    bool buzzer;          /* a press would count */
    const anchor *coming; /* the next in time, or null */
    rs_command_type undo;
} position;

/* Takes time in proportion to the phases in a round, however many rounds have passed. */
void anchor_advance(anchor *point, const schedule *phases, int64_t server_ns);
rs_state anchor_state(const anchor *point, const schedule *phases);

void timeline_free(timeline *self);

/* Takes over `next`, and returns whether its schedule is another one. */
bool timeline_update(timeline *self, timeline *next, int64_t server_ns);

position timeline_at(const timeline *self, int64_t server_ns);

/* Where it will stand once every pending command has taken effect. */
position timeline_settled(const timeline *self, int64_t server_ns);

/* When the phase or the state may next change, or RS_NEVER. */
int64_t position_next_change(const position *self);

static inline bool race_equals(race one, race other)
{
    return one.run == other.run && one.round == other.round && one.opening == other.opening;
}

#endif
