/* The estimate is statistics. The limits are made elsewhere, so that a poor fit can never spoil
 * them. */
#include "client/clock/estimator.h"

#include "client/clock/trend.h"
#include "shared/nanos.h"

#include <math.h>
#include <string.h>

/* No line is drawn across a longer silence. It may have been a suspend, which a machine times
 * with another, coarser clock. */
#define MAX_SILENCE_NS (60 * RS_SECOND)

void estimator_init(estimator *self, rs_sync method)
{
    memset(self, 0, offsetof(estimator, history)); /* whose pages cost nothing until used */
    self->method = method;
}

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

static double mean_of_midpoints(const bracket_window *all)
{
    double sum = 0;
    for (size_t i = 0; i < all->count; i++) {
        bracket limits = bracket_at(all, i);
        sum += (limits.low + limits.high) / 2;
    }
    return sum / (double)all->count;
}

void estimator_add(estimator *self, offset_sample sample, clock_model *model)
{
    history_add(self, sample);
    int64_t origin_ns = model->low_ns + (model->high_ns - model->low_ns) / 2;
    bracket_window all = {.samples = self->history,
                          .count = self->kept,
                          .now_ns = model->local_ns + origin_ns,
                          .origin_ns = origin_ns,
                          .expected_rate = self->expected_rate,
                          .quickest = quickest_trip(self->history, self->kept)};
    if (self->method != RS_SYNC_BEST) {
        /* A textbook method keeps its answer even where the limits disprove it. */
        model->offset_ns = origin_ns + llround(mean_of_midpoints(&all));
        model->low_ns = min_i64(model->low_ns, model->offset_ns);
        model->high_ns = max_i64(model->high_ns, model->offset_ns);
        return;
    }
    offset_line line = trend_fit(&all);

    /* The line is drawn against the server's time, and the model runs on local time. */
    double stretch = 1 / (1 - clamp(line.rate, -MAX_DRIFT, MAX_DRIFT));
    model->rate = self->rate = clamp(line.rate * stretch, -MAX_DRIFT, MAX_DRIFT);
    double width = (double)(model->high_ns - model->low_ns);
    int64_t offset_ns = origin_ns + llround(clamp(line.offset * stretch, -width / 2, width / 2));
    model->offset_ns = clamp_i64(offset_ns, model->low_ns, model->high_ns);
}
