/* Turns time exchanges into a model of the server's clock. docs/clock.md has the method. */
#ifndef CLIENT_CLOCK_ESTIMATOR_H
#define CLIENT_CLOCK_ESTIMATOR_H

#include "client/clock/clock_model.h"
#include "client/clock/trend.h"
#include "roundsync.h"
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

/* What one exchange proved: at that moment the offset was between these limits. */
typedef struct {
    int64_t server_ns;
    int64_t low_ns;
    int64_t high_ns;
} offset_sample;

typedef struct {
    rs_sync method;
    uint32_t count;    /* exchanges used since the start or the last restart */
    clock_model model; /* valid once count > 0 */

    double expected_rate; /* the rate before the last long silence, or zero */
    size_t kept;
    offset_sample history[MAX_BRACKETS]; /* the newest `kept`, in order of server time */
} estimator;

void estimator_init(estimator *self, rs_sync method);
exchange_outcome estimator_add(estimator *self, const exchange *sample);

#endif
