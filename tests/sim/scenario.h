/* What scenarios are written with. The engine audits every frame (engine/audit.h), so a scenario
 * asserts only what is its own.
 *
 * Each runs on seeds from 1. SIM_SEED=N starts from another, and SIM_SEEDS=N runs that many. */
#ifndef TESTS_SIM_SCENARIO_H
#define TESTS_SIM_SCENARIO_H

#include "tests/sim/engine/sim.h"
#include "tests/support/test.h"

#include <stdlib.h>
#include <string.h>

#define US(count)      (RS_MICROSECOND * (count))
#define MINUTES(count) (RS_MINUTE * (count))

/* The body that follows has a fresh `world` for each seed. */
#define SCENARIO(suite, name, seeds)                                                               \
    static void suite##_##name(sim *world);                                                        \
    Test(suite, name)                                                                              \
    {                                                                                              \
        scenario_run(suite##_##name, seeds);                                                       \
    }                                                                                              \
    static void suite##_##name(sim *world)

/* Each ends the scenario if it fails, and prints the seed. */
#define CHECK(condition) scenario_check(world, condition, #condition, __FILE__, __LINE__)
#define CHECK_BETWEEN(value, least, most)                                                          \
    scenario_between(world, (int64_t)(value), least, most, #value, __FILE__, __LINE__)
#define CHECK_EQUAL(value, wanted) CHECK_NEAR(value, wanted, 0)
#define CHECK_AT_MOST(value, most) CHECK_BETWEEN(value, 0, most)
#define CHECK_NEAR(value, wanted, margin)                                                          \
    CHECK_BETWEEN(value, (int64_t)(wanted) - (margin), (int64_t)(wanted) + (margin))
#define CHECK_TEXT(value, wanted) scenario_text(world, value, wanted, #value, __FILE__, __LINE__)

#define COMMAND(...) ((rs_command){.type = __VA_ARGS__})

/* A constant match of these phases, followed by any other fields. */
#define MATCH(list, ...)                                                                           \
    {                                                                                              \
        .size = sizeof(rs_match), .phases = (list), .phase_count = COUNT(list),                    \
        .phase_size = sizeof(rs_phase), __VA_ARGS__                                                \
    }

/* Endless rounds of a minute, with a warning at 0:10 and the buzzer on, and breaks of 10 s. */
extern const rs_match MINUTE_ROUNDS;

void scenario_run(void (*body)(sim *world), uint64_t seeds);
void scenario_check(const sim *world, bool holds, const char *what, const char *file, int line);
void scenario_between(const sim *world, int64_t value, int64_t least, int64_t most,
                      const char *what, const char *file, int line);
void scenario_text(const sim *world, const char *value, const char *wanted, const char *what,
                   const char *file, int line);

void serve(sim *world, const rs_match *match);
void run_to(sim *world, int64_t true_ns);

/* Runs until every screen is synced, for a minute at most. Returns how long that took. */
int64_t run_until_synced(sim *world);

/* Gives a command that the screen must take, and runs until the answer, which it returns. */
rs_result run_command(screen *from, rs_command command);

const rs_reading *shown(screen *which);

/* The true time at which it first showed this step in this state, or -1. */
int64_t first_seen(const screen *which, int64_t step, rs_state state);

/* Does it show what the server would, at the server time that it shows? */
bool agrees_with_server(screen *which);

#endif
