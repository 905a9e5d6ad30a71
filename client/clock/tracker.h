/* Turns time exchanges into a model of the server's clock. docs/clock.md has the method. */
#ifndef CLIENT_CLOCK_TRACKER_H
#define CLIENT_CLOCK_TRACKER_H

#include "client/clock/estimator.h"
#include "shared/nanos.h"

#include <stdbool.h>

typedef struct {
    int64_t t1; /* request sent, local clock */
    int64_t t2; /* request received, server's clock */
    int64_t t3; /* reply sent, server's clock */
    int64_t t4; /* reply received, local clock */
} exchange;

/* Are the stamps in range and in order, with the server's part no longer than the whole? */
bool exchange_is_possible(const exchange *sample);

typedef enum {
    EXCHANGE_USED,
    EXCHANGE_IGNORED,  /* its stamps are impossible, or the method has all that it wants */
    EXCHANGE_RESTARTED /* it contradicts the history, which is dropped: a clock has jumped */
} exchange_outcome;

typedef struct {
    rs_sync method;
    uint32_t count;    /* exchanges used since the start or the last restart */
    clock_model model; /* valid once count > 0 */
    estimator line;
} tracker;

void tracker_init(tracker *self, rs_sync method);
exchange_outcome tracker_add(tracker *self, const exchange *sample);

#endif
