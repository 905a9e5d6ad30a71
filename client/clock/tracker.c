/* Whatever the network did, an exchange proves that
 *
 *     t3 - t4  <=  offset  <=  t2 - t1
 *
 * Two things are made of these brackets, and kept apart. The limits are their intersection: exact
 * integer arithmetic that assumes only MAX_DRIFT_PPM. The estimate is left to estimator.c. */
#include "client/clock/tracker.h"

#define MEAN_SAMPLES 10

bool exchange_is_possible(const exchange *sample)
{
    bool in_order = is_local_time(sample->t1) && is_local_time(sample->t4) &&
                    is_server_time(sample->t2) && is_server_time(sample->t3) &&
                    sample->t1 <= sample->t4 && sample->t2 <= sample->t3;
    if (!in_order) {
        return false;
    }
    int64_t elapsed_ns = sample->t4 - sample->t1;
    return sample->t3 - sample->t2 <= elapsed_ns + clock_model_max_drift(elapsed_ns);
}

/* What the exchange alone proves of the offset at t4. The upper limit dates from t1, so it has
 * drifted since. The extra nanosecond covers the stamps' rounding. */
static clock_model limits_of(const exchange *sample)
{
    return (clock_model){
        .local_ns = sample->t4,
        .low_ns = sample->t3 - sample->t4 - 1,
        .high_ns = sample->t2 - sample->t1 + 1 + clock_model_max_drift(sample->t4 - sample->t1),
    };
}

/* Narrows `limits` by what was known before. False, with no change, if both cannot be true. */
static bool limits_narrow(clock_model *limits, const clock_model *before)
{
    int64_t drift_ns = clock_model_max_drift(limits->local_ns - before->local_ns);
    int64_t low_ns = max_i64(limits->low_ns, before->low_ns - drift_ns);
    int64_t high_ns = min_i64(limits->high_ns, before->high_ns + drift_ns);
    if (low_ns > high_ns) {
        return false;
    }
    limits->low_ns = low_ns;
    limits->high_ns = high_ns;
    return true;
}

void tracker_init(tracker *self, rs_sync method)
{
    self->method = method;
    self->count = 0;
    self->model = (clock_model){0};
    estimator_init(&self->line, method);
}

static bool has_enough(const tracker *self)
{
    return (self->method == RS_SYNC_SINGLE && self->count >= 1) ||
           (self->method == RS_SYNC_MEAN && self->count >= MEAN_SAMPLES);
}

exchange_outcome tracker_add(tracker *self, const exchange *sample)
{
    if (has_enough(self) || !exchange_is_possible(sample)) {
        return EXCHANGE_IGNORED;
    }
    exchange_outcome outcome = EXCHANGE_USED;
    clock_model model = limits_of(sample);
    if (self->count > 0 && !limits_narrow(&model, &self->model)) {
        tracker_init(self, self->method);
        outcome = EXCHANGE_RESTARTED;
    }
    offset_sample proved = {.server_ns = sample->t2 + (sample->t3 - sample->t2) / 2,
                            .low_ns = sample->t3 - sample->t4,
                            .high_ns = sample->t2 - sample->t1};
    estimator_add(&self->line, proved, &model);
    self->model = model;
    if (self->count < UINT32_MAX) {
        self->count++;
    }
    return outcome;
}
