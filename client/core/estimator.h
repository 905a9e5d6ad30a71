/* Turns time exchanges into a model of the server's clock. */
#ifndef CLIENT_CORE_ESTIMATOR_H
#define CLIENT_CORE_ESTIMATOR_H

#include "client/core/clock_model.h"
#include "roundsync.h"

/* Local times are from 0 to 2^62, server times within 2^60 of zero. */
typedef struct {
    int64_t t1; /* request sent, local clock */
    int64_t t2; /* request received, server's clock */
    int64_t t3; /* reply sent, server's clock */
    int64_t t4; /* reply received, local clock */
} exchange;

typedef enum {
    EXCHANGE_USED,
    EXCHANGE_IGNORED,  /* its stamps are impossible, or the method has all that it wants */
    EXCHANGE_RESTARTED /* it contradicts the history, which is dropped: a clock has jumped */
} exchange_outcome;

typedef struct {
    rs_sync method;
    uint32_t count;    /* exchanges used since the start or the last restart */
    clock_model model; /* valid once count > 0 */
} estimator;

void estimator_init(estimator *self, rs_sync method);
exchange_outcome estimator_add(estimator *self, const exchange *sample);

#endif
