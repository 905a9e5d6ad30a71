/* A match's phases and rounds: the checked copy of an rs_match.
 *
 * A "step" numbers the phases as they are played: first those that come once, then the rest,
 * round after round. */
#ifndef SHARED_SCHEDULE_H
#define SHARED_SCHEDULE_H

#include "roundsync.h"

#define NO_STEP INT64_MIN

typedef struct {
    char name[RS_NAME_SIZE];
    char label[RS_TITLE_SIZE];
    int64_t length_ns;
    int64_t warn_ns[RS_MAX_WARNINGS]; /* longest first, then zeros */
    rs_end end;
    bool once;
    bool between;
    bool buzzer;
    bool press_stops;
    int64_t lockout_ns;
    uint32_t colour;
    bool counts_up;
} phase;

typedef struct {
    char room[RS_NAME_SIZE];
    char title[RS_TITLE_SIZE];
    uint32_t rounds; /* 0: endless */
    rs_start start;
    uint32_t min_players;
    uint32_t phase_count;
} schedule_head;

typedef struct {
    schedule_head head;
    phase *phases; /* owned */

    /* Worked out by schedule_finish */
    int64_t once_steps;
    int64_t round_steps;
    int64_t end_step; /* the first step after the match; INT64_MAX if endless */
    int64_t round_ns; /* 0 if a round cannot pass without an operator */
    bool has_buzzer;
} schedule;

/* After any of these three, even a failed one, call schedule_free. */
rs_result schedule_from_match(schedule *self, const rs_match *match);
bool schedule_begin(schedule *self, const schedule_head *head); /* with its phases zeroed */
bool schedule_copy(schedule *self, const schedule *other);
void schedule_free(schedule *self);

/* Call it once the head and the phases are filled in. False if they are out of order. */
bool schedule_finish(schedule *self);

/* The same with another number of rounds. It shares the phases, so only one of the two is freed. */
schedule schedule_with_rounds(const schedule *self, uint32_t rounds);

bool schedule_equals(const schedule *self, const schedule *other);

/* Null before the start and after the end. */
const phase *schedule_phase(const schedule *self, int64_t step);

/* From 1. What comes before the first round counts as part of it, and the end as the last. */
uint32_t schedule_round(const schedule *self, int64_t step);

/* The phase of this name that has `earlier` namesakes before it, or null. */
const phase *schedule_find(const schedule *self, const char *name, uint32_t earlier);
uint32_t schedule_earlier_namesakes(const schedule *self, const phase *part);

/* When `part` is played in this round, or NO_STEP if it is not. */
int64_t schedule_step(const schedule *self, const phase *part, uint32_t round);

/* The nearest step with a buzzer, from `step` on in `direction` (1 or -1), or NO_STEP. */
int64_t schedule_find_buzzer(const schedule *self, int64_t step, int direction);

#endif
