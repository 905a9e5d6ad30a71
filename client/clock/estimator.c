/* The estimate is statistics: several fits, each trusted according to its own estimated error. The
 * limits are made elsewhere, so that a poor fit can never spoil them. */
#include "client/clock/estimator.h"

#include "client/clock/corridor.h"
#include "client/clock/midline.h"
#include "shared/nanos.h"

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

/* ---- The history --------------------------------------------------------------------------- */

static void history_add(estimator *self, offset_sample sample)
{
    offset_sample *history = self->history;
    int64_t server_ns = sample.server_ns;
    if (self->method == RS_SYNC_BEST && self->kept > 0 &&
        server_ns - history[self->kept - 1].server_ns > MAX_SILENCE_NS) {
        self->kept = 0;
        self->expected_rate = self->rate;
    }
    if (self->kept == MAX_BRACKETS) {
        self->kept--;
        memmove(history, history + 1, self->kept * sizeof *history);
    }
    size_t place = self->kept++;
    for (; place > 0 && history[place - 1].server_ns > server_ns; place--) {
        history[place] = history[place - 1];
    }
    history[place] = sample;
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
    self->rate = 0;
    self->expected_rate = 0;
    self->kept = 0;
}

void estimator_add(estimator *self, offset_sample sample, clock_model *model)
{
    history_add(self, sample);
    estimate(self, model);
    self->rate = model->rate;
}
