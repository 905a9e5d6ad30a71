/* Finds the step of a clock that ticks, such as whole milliseconds, from its readings. */
#ifndef CLIENT_CLOCK_GRAIN_H
#define CLIENT_CLOCK_GRAIN_H

#include <stdbool.h>
#include <stdint.h>

/* Start from all zeros. */
typedef struct {
    bool started;
    int64_t last_ns;
    int64_t divisor_ns; /* the greatest that all the differences have in common */
} grain;

void grain_add(grain *self, int64_t reading_ns);

/* The largest step that the clock may have. Zero if it is too fine to matter. */
int64_t grain_step(const grain *self);

#endif
