#include "client/clock/clock_model.h"

#include "shared/nanos.h"

#define NS_PER_DRIFTED_NS (1000000 / MAX_DRIFT_PPM)
_Static_assert(1000000 % MAX_DRIFT_PPM == 0, "the division must be exact for the bound to hold");

int64_t clock_model_drift(const clock_model *model, int64_t elapsed_ns)
{
    int64_t span_ns = elapsed_ns < 0 ? -elapsed_ns : elapsed_ns;
    return (span_ns + NS_PER_DRIFTED_NS - 1) / NS_PER_DRIFTED_NS +
           (span_ns + 999999) / 1000000 * model->slew_ppm;
}

int64_t clock_model_bound(const clock_model *model, int64_t local_ns, int64_t offset_ns)
{
    return max_i64(offset_ns - model->low_ns, model->high_ns - offset_ns) +
           clock_model_drift(model, local_ns - model->local_ns);
}
