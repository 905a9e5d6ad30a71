/* Keeps a history of samples, and fits a line to it. docs/clock.md has the method. */
#ifndef CLIENT_CLOCK_ESTIMATOR_H
#define CLIENT_CLOCK_ESTIMATOR_H

#include "client/clock/bracket.h"
#include "client/clock/clock_model.h"
#include "roundsync.h"

typedef struct {
    rs_sync method;
    double rate;          /* the latest estimate */
    double expected_rate; /* the rate before the last long silence, or zero */
    size_t kept;
    offset_sample history[MAX_BRACKETS]; /* the newest `kept`, in order of server time */
} estimator;

void estimator_init(estimator *self, rs_sync method);

/* `model` comes with its instant and its limits, and is given its offset and rate. */
void estimator_add(estimator *self, offset_sample sample, clock_model *model);

#endif
