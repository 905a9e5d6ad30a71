/* A browser's steady clock, with the time that it has slept put back.
 *
 * performance.now() stands still while most devices sleep, and nothing says that it did. The wall
 * clock goes on, so a sleep shows as a jump between the two. So does someone setting the wall
 * clock. The jump is therefore counted, and doubted until the server has been asked. */
#ifndef CLIENT_WEB_LOCAL_CLOCK_H
#define CLIENT_WEB_LOCAL_CLOCK_H

#include <stdint.h>

typedef struct {
    int64_t step_ns;
    int64_t skew_ns;    /* wall less steady, when last seen */
    int64_t slept_ns;   /* in all */
    int64_t doubted_ns; /* the part of that which no sync has confirmed */
} local_clock;

local_clock local_clock_make(int64_t step_ns);

/* Looks for a sleep, and gives the local time. */
int64_t local_clock_now(local_clock *self);

/* The local time of a recent value of performance.now(), and the other way. */
int64_t local_clock_at(local_clock *self, double stamp_ms);
double local_clock_stamp(const local_clock *self, int64_t local_ns);

#endif
