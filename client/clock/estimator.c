/* Whatever the network did, an exchange proves that
 *
 *     t3 - t4  <=  offset  <=  t2 - t1
 *
 * Two things are made of these brackets, and kept apart. The limits are their intersection: exact
 * integer arithmetic that assumes only MAX_DRIFT_PPM. The estimate is statistics: several fits,
 * each trusted according to its own estimated error. A poor fit can never spoil the limits. */
#include "client/clock/estimator.h"

#include "client/clock/corridor.h"
#include "client/clock/midline.h"

#include <math.h>
#include <string.h>

/* The exchanges of a first sync, and the shortest window. */
#define BURST 10

/* No line is drawn across a longer silence. It may have been a suspend, which a machine times
 * with another, coarser clock. */
#define MAX_SILENCE_NS (60 * RS_SECOND)

/* A corridor's variance is right only if the floor is firm. It falls as 1/n^2, but on a soft floor
 * the true one falls no faster than 1/n. So it is raised by its own size for every so many
 * exchanges before it is set against the midline's. */
#define FLOOR_TRUST 25

static int64_t halfway(int64_t low, int64_t high)
{
    return low + (high - low) / 2;
}

static double clamp(double value, double low, double high)
{
    return fmin(fmax(value, low), high);
}

/* ---- The limits ---------------------------------------------------------------------------- */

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

/* ---- The history --------------------------------------------------------------------------- */

/* Samples are dated by the server's clock: a slow packet in either direction would blur a local
 * date, and misplace the other direction's limit. */
static void history_add(estimator *self, const exchange *sample)
{
    offset_sample *history = self->history;
    int64_t server_ns = halfway(sample->t2, sample->t3);
    if (self->method == RS_SYNC_BEST && self->kept > 0 &&
        server_ns - history[self->kept - 1].server_ns > MAX_SILENCE_NS) {
        self->kept = 0;
        self->expected_rate = self->model.rate;
    }
    if (self->kept == MAX_BRACKETS) {
        self->kept--;
        memmove(history, history + 1, self->kept * sizeof *history);
    }
    size_t place = self->kept++;
    for (; place > 0 && history[place - 1].server_ns > server_ns; place--) {
        history[place] = history[place - 1];
    }
    history[place] = (offset_sample){server_ns, sample->t3 - sample->t4, sample->t2 - sample->t1};
}

/* The history as seen from one local time and offset. It is written to `brackets`. */
static bracket_window history_view(const estimator *self, int64_t local_ns, int64_t origin_ns,
                                   bracket *brackets)
{
    int64_t quickest_ns = INT64_MAX;
    for (size_t i = 0; i < self->kept; i++) {
        const offset_sample *sample = &self->history[i];
        brackets[i] = (bracket){
            .time = (double)(sample->server_ns - (local_ns + origin_ns)),
            .low = (double)(sample->low_ns - origin_ns),
            .high = (double)(sample->high_ns - origin_ns),
        };
        quickest_ns = min_i64(quickest_ns, sample->high_ns - sample->low_ns);
    }
    return (bracket_window){brackets, self->kept, self->expected_rate,
                            (double)max_i64(quickest_ns, 1)};
}

/* ---- The estimate -------------------------------------------------------------------------- */

static trend mean_of_midpoints(const bracket_window *all)
{
    double sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        sum += (all->brackets[i].low + all->brackets[i].high) / 2;
    }
    return (trend){.offset = sum / (double)all->count};
}

/* One burst is too short to show a rate. The quickest request and the quickest reply, which need
 * not belong to one exchange, give the offset. */
static trend between_tightest_limits(const bracket_window *all)
{
    double low = -INFINITY;
    double high = INFINITY;
    for (size_t i = 0; i < all->count; i++) {
        double drift = all->expected_rate * -all->brackets[i].time;
        low = fmax(low, all->brackets[i].low + drift);
        high = fmin(high, all->brackets[i].high + drift);
    }
    return (trend){.offset = (low + high) / 2, .rate = all->expected_rate};
}

static trend fit_newest(trend (*fit)(const bracket_window *), bracket_window window, size_t count)
{
    if (count < window.count) {
        window.brackets += window.count - count;
        window.count = count;
    }
    return trend_allow_wander(fit(&window), fabs(window.brackets[0].time));
}

/* Works from the fit that assumes least to the one that assumes most: corridors over the newest
 * 10, 20, 40... exchanges, then the midline. A longer window has less noise and more wander, so
 * the weight settles on the length that suits the link. */
static trend blend_of_fits(const bracket_window *all)
{
    size_t count = BURST;
    trend blend = fit_newest(corridor_fit, *all, count);
    while (count < all->count) {
        count *= 2;
        blend = trend_merge(blend, fit_newest(corridor_fit, *all, count));
    }
    blend = trend_doubt(blend, blend.offset_variance * (double)all->count / FLOOR_TRUST);
    return trend_merge(blend, fit_newest(midline_fit, *all, all->count));
}

/* Completes `model`, which comes with its limits. */
static void estimate(const estimator *self, clock_model *model)
{
    int64_t origin_ns = halfway(model->low_ns, model->high_ns);
    bracket brackets[MAX_BRACKETS];
    bracket_window all = history_view(self, model->local_ns, origin_ns, brackets);

    if (self->method != RS_SYNC_BEST) {
        /* A textbook method keeps its answer even where the limits disprove it. */
        model->offset_ns = origin_ns + llround(mean_of_midpoints(&all).offset);
        model->low_ns = min_i64(model->low_ns, model->offset_ns);
        model->high_ns = max_i64(model->high_ns, model->offset_ns);
        return;
    }
    trend line = all.count <= BURST ? between_tightest_limits(&all) : blend_of_fits(&all);

    /* The line is drawn against the server's time, and the model runs on local time. */
    double stretch = 1 / (1 - clamp(line.rate, -MAX_DRIFT, MAX_DRIFT));
    model->rate = clamp(line.rate * stretch, -MAX_DRIFT, MAX_DRIFT);
    double width = (double)(model->high_ns - model->low_ns);
    int64_t offset_ns = origin_ns + llround(clamp(line.offset * stretch, -width / 2, width / 2));
    model->offset_ns = clamp_i64(offset_ns, model->low_ns, model->high_ns);
}

/* ---- The interface ------------------------------------------------------------------------- */

void estimator_init(estimator *self, rs_sync method)
{
    /* The history is left untouched, so that its pages cost nothing until they are used. */
    self->method = method;
    self->count = 0;
    self->model = (clock_model){0};
    self->expected_rate = 0;
    self->kept = 0;
}

static bool has_enough(const estimator *self)
{
    return (self->method == RS_SYNC_SINGLE && self->count >= 1) ||
           (self->method == RS_SYNC_MEAN && self->count >= BURST);
}

exchange_outcome estimator_add(estimator *self, const exchange *sample)
{
    if (has_enough(self) || !exchange_is_possible(sample)) {
        return EXCHANGE_IGNORED;
    }
    exchange_outcome outcome = EXCHANGE_USED;
    clock_model model = limits_of(sample);
    if (self->count > 0 && !limits_narrow(&model, &self->model)) {
        estimator_init(self, self->method);
        outcome = EXCHANGE_RESTARTED;
    }
    history_add(self, sample);
    estimate(self, &model);
    self->model = model;
    if (self->count < UINT32_MAX) {
        self->count++;
    }
    return outcome;
}
