/* The file through which a test steps the wall clock of a child that has preloaded wall_clock.so.
 * Both map it. */
#ifndef TESTS_FAULTS_WALL_STEPS_H
#define TESTS_FAULTS_WALL_STEPS_H

#include <stdint.h>

#define WALL_STEPS_VARIABLE "ROUNDSYNC_WALL_STEPS" /* names the file */
#define MAX_WALL_STEPS      16

typedef struct {
    _Atomic uint32_t count;
    struct {
        int64_t at_ns; /* by the machine's true wall clock */
        int64_t by_ns;
    } steps[MAX_WALL_STEPS];
} wall_steps;

#endif
