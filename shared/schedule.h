/* A match's phases and their order. It never changes while a server runs.
 *
 * A "step" numbers the phases as they are played: first those that come once, then the rest,
 * round after round. */
#ifndef SHARED_SCHEDULE_H
#define SHARED_SCHEDULE_H

#include "roundsync.h"

typedef struct {
    char name[RS_NAME_SIZE];
    char label[RS_LABEL_SIZE];
    int64_t length_ns;
    int64_t warn_ns[RS_MAX_WARNINGS]; /* longest first, then zeros */
    rs_end end;
    bool once;
    bool between;
    bool buzzer;
} phase;

typedef struct {
    char room[RS_NAME_SIZE];
    char title[RS_LABEL_SIZE];
    uint32_t rounds; /* 0: endless */
    rs_start start;
    uint32_t min_players;
    uint32_t phase_count;
} schedule_head;

typedef struct {
    schedule_head head;
    phase phases[RS_MAX_PHASES];

    /* Worked out by schedule_finish */
    int64_t once_steps;
    int64_t round_steps;
    int64_t end_step; /* the first step after the match; INT64_MAX if endless */
    int64_t round_ns; /* 0 if a round cannot pass without an operator */
} schedule;

rs_result schedule_from_match(schedule *self, const rs_match *match);

/* Call it once the head and the phases are filled in. False if they are out of order. */
bool schedule_finish(schedule *self);

/* Null before the start and after the end. */
const phase *schedule_phase(const schedule *self, int64_t step);

/* From 1. What comes before the first round counts as part of it, and the end as the last. */
uint32_t schedule_round(const schedule *self, int64_t step);

const phase *schedule_find(const schedule *self, const char *name);

#endif
