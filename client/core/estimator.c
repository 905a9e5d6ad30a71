#include "client/core/estimator.h"

#include <stdbool.h>

#define MEAN_EXCHANGES 10
#define MAX_LOCAL_NS   (INT64_C(1) << 62)
#define MAX_SERVER_NS  (INT64_C(1) << 60)

static int64_t least(int64_t a, int64_t b)
{
    return a < b ? a : b;
}

static int64_t greatest(int64_t a, int64_t b)
{
    return a > b ? a : b;
}

static bool is_possible(const exchange *e)
{
    return 0 <= e->t1 && e->t1 <= e->t4 && e->t4 <= MAX_LOCAL_NS && -MAX_SERVER_NS <= e->t2 &&
           e->t2 <= e->t3 && e->t3 <= MAX_SERVER_NS &&
           e->t3 - e->t2 <= e->t4 - e->t1 + clock_model_max_drift(e->t4 - e->t1);
}

void estimator_init(estimator *self, rs_sync method)
{
    *self = (estimator){.method = method};
}

exchange_outcome estimator_add(estimator *self, const exchange *e)
{
    if (!is_possible(e) || (self->method == RS_SYNC_SINGLE && self->count >= 1) ||
        (self->method == RS_SYNC_MEAN && self->count >= MEAN_EXCHANGES)) {
        return EXCHANGE_IGNORED;
    }
    clock_model *model = &self->model;
    exchange_outcome outcome = EXCHANGE_USED;
    int64_t low = e->t3 - e->t4 - 1;
    int64_t high = e->t2 - e->t1 + 1;
    int64_t middle = low + (high - low) / 2;
    high += clock_model_max_drift(e->t4 - e->t1);
    if (self->count > 0) {
        int64_t drift = clock_model_max_drift(e->t4 - model->local_ns);
        if (model->low_ns - drift > high || model->high_ns + drift < low) {
            self->count = 0;
            outcome = EXCHANGE_RESTARTED;
        } else {
            low = greatest(low, model->low_ns - drift);
            high = least(high, model->high_ns + drift);
        }
    }
    self->count++;
    int64_t offset = self->method == RS_SYNC_BEST
                         ? low + (high - low) / 2
                         : model->offset_ns + (middle - model->offset_ns) / self->count;
    *model = (clock_model){e->t4, offset, 0, least(low, offset), greatest(high, offset)};
    return outcome;
}
