/* The clock that is shown. It follows each new estimate gently, so that it never runs backwards
 * and no second is seen twice. */
#ifndef CLIENT_CLOCK_SLEW_H
#define CLIENT_CLOCK_SLEW_H

#include "client/clock/clock_model.h"

#include <stdbool.h>

typedef struct {
    clock_model target;
    int64_t since_ns;
    int64_t gap_ns; /* shown minus target, at `since_ns` */
} slew_leg;

/* Zeroed, it has no time yet. */
typedef struct {
    bool started;
    slew_leg leg;
    slew_leg previous; /* for a reader that took its time just before the leg began */
} slew;

/* Heads for `target` from `now_ns` on. It steps only at first, or if it is surely 250 ms off. */
void slew_follow(slew *self, const clock_model *target, int64_t now_ns);

int64_t slew_server_time(const slew *self, int64_t local_ns);

/* The first local time at which the clock shows `server_ns`. RS_NEVER stays RS_NEVER. */
int64_t slew_local_time(const slew *self, int64_t server_ns);

/* It covers the correction that is still to be applied. */
int64_t slew_bound(const slew *self, int64_t local_ns);

#endif
