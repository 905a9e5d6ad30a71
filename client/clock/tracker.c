/* Whatever the network did, an exchange proves that
 *
 *     t3 - t4  <=  offset  <=  t2 - t1
 *
 * Two things are made of these brackets, and kept apart. The limits are their intersection: exact
 * integer arithmetic that assumes only how fast the clocks can drift apart. The estimate is
 * statistics, and is left to estimator.c.
 *
 * The intersection is kept twice. The steady one assumes MAX_DRIFT_PPM, so it collapses when a
 * clock is stepped or slewed: that is the alarm. The model's then allows for the faster drift. */
#include "client/clock/tracker.h"

#include <math.h>
#include <string.h>

#define SYNC_SAMPLES 10

/* systemd-timesyncd takes 35 s to bring its largest slew down to MAX_DRIFT_PPM. */
#define UNSTEADY_NS (40 * RS_SECOND)

/* chrony's fastest is 83,333. */
#define MAX_SLEW_PPM 125000

/* ---- The limits ---------------------------------------------------------------------------- */

int64_t exchange_round_trip(const exchange *sample)
{
    return max_i64((sample->t4 - sample->t1) - (sample->t3 - sample->t2), 0);
}

static bool is_in_order(const exchange *sample)
{
    return is_local_time(sample->t1) && is_local_time(sample->t4) && is_server_time(sample->t2) &&
           is_server_time(sample->t3) && sample->t1 <= sample->t4 && sample->t2 <= sample->t3;
}

/* What the exchange alone proves of the offset at t4, if its stamps can be `margin_ns` off. The
 * upper limit dates from t1, so it has drifted since. The extra nanosecond covers rounding. */
static clock_model limits_of(const exchange *sample, int64_t margin_ns, int64_t slew_ppm)
{
    clock_model limits = {.local_ns = sample->t4, .slew_ppm = slew_ppm};
    margin_ns += clock_model_drift(&limits, margin_ns) + 1;
    limits.low_ns = sample->t3 - sample->t4 - margin_ns;
    limits.high_ns =
        sample->t2 - sample->t1 + margin_ns + clock_model_drift(&limits, sample->t4 - sample->t1);
    return limits;
}

/* Narrows `limits` by what was known before. They cross if both cannot be true. */
static clock_model intersect(clock_model limits, const clock_model *before)
{
    int64_t drift_ns = clock_model_drift(&limits, limits.local_ns - before->local_ns);
    limits.low_ns = max_i64(limits.low_ns, before->low_ns - drift_ns);
    limits.high_ns = min_i64(limits.high_ns, before->high_ns + drift_ns);
    return limits;
}

static int64_t width_of(clock_model limits)
{
    return limits.high_ns - limits.low_ns;
}

/* ---- Clocks that tick ---------------------------------------------------------------------- */

static int64_t seen_resolution(const tracker *self)
{
    return max_i64(self->resolution_ns,
                   grain_step(&self->local_grain) + grain_step(&self->server_grain));
}

static int64_t resolution(const tracker *self)
{
    return self->is_coarse ? seen_resolution(self) : self->resolution_ns;
}

static clock_model steady_limits(const tracker *self, const exchange *sample)
{
    clock_model limits = limits_of(sample, resolution(self), 0);
    return self->count > 0 ? intersect(limits, &self->steady) : limits;
}

/* Steady clocks leave the limits about as far apart as the quickest round trip. A moving clock
 * pushes one limit towards the other, and the truth gets out when half of the room is gone, long
 * before they cross. So the alarm is raised at a quarter, once the link is known. */
static int64_t least_steady_width(const tracker *self, const exchange *sample)
{
    int64_t quickest_ns = min_i64(self->quickest_ns, exchange_round_trip(sample));
    return self->heard > SYNC_SAMPLES ? quickest_ns / 4 * 3 : 0;
}

static void forget_history(tracker *self)
{
    self->count = 0;
    estimator_init(&self->line, self->method);
}

/* A clock that ticks, and has not said so, contradicts itself by up to a step. Round stamps alone
 * prove nothing, so their grain is believed only when it explains such a contradiction. */
static void notice_ticks(tracker *self, const exchange *sample)
{
    grain_add(&self->local_grain, sample->t1);
    grain_add(&self->local_grain, sample->t4);
    grain_add(&self->server_grain, sample->t2);
    grain_add(&self->server_grain, sample->t3);
    int64_t width_ns = width_of(steady_limits(self, sample));
    int64_t least_ns = least_steady_width(self, sample);
    int64_t unsaid_ns = seen_resolution(self) - resolution(self);
    if (width_ns < least_ns && width_ns + 2 * unsaid_ns >= least_ns) {
        self->is_coarse = true;
        forget_history(self);
    }
}

/* ---- Clocks that are moved ----------------------------------------------------------------- */

/* Twice the fastest mean drift that fits between the two. A time daemon's slew keeps its pace or
 * slows down, so that covers what is still to come. After a mere step it soon falls to nothing. */
static int64_t slew_between(const clock_model *before, const clock_model *after)
{
    int64_t moved_ns = max_i64(after->high_ns - before->low_ns, before->high_ns - after->low_ns);
    int64_t elapsed_ns = max_i64(after->local_ns - before->local_ns, 1);
    return llround(fmin(2e6 * (double)moved_ns / (double)elapsed_ns, MAX_SLEW_PPM));
}

/* Starts both intersections afresh from this exchange. */
static exchange_outcome raise_alarm(tracker *self, const exchange *sample, clock_model *limits)
{
    /* Narrow limits, once, may be the luck of a jittery link, and not worth the history. */
    bool is_sure = width_of(self->steady) < 0 || tracker_is_unsteady(self, sample->t4);
    self->steady = self->upset = limits_of(sample, resolution(self), 0);
    self->unsteady_until_ns = sample->t4 + UNSTEADY_NS;
    *limits = limits_of(sample, 2 * resolution(self), slew_between(&self->model, &self->upset));
    if (is_sure) {
        forget_history(self);
    }
    return is_sure ? EXCHANGE_RESTARTED : EXCHANGE_USED;
}

/* The margin is double, for a reading of either clock can be as far off as a stamp. */
static clock_model model_limits(const tracker *self, const exchange *sample)
{
    clock_model own = limits_of(sample, resolution(self), 0);
    int64_t slew_ppm = tracker_is_unsteady(self, sample->t4) ? slew_between(&self->upset, &own) : 0;
    clock_model limits = limits_of(sample, 2 * resolution(self), slew_ppm);
    return self->count > 0 ? intersect(limits, &self->model) : limits;
}

/* ---- The interface ------------------------------------------------------------------------- */

uint32_t tracker_needed(rs_sync method)
{
    return method == RS_SYNC_SINGLE ? 1 : SYNC_SAMPLES;
}

void tracker_init(tracker *self, rs_sync method)
{
    /* All but the history, whose pages cost nothing until they are used. */
    memset(self, 0, offsetof(tracker, line));
    self->method = method;
    self->quickest_ns = INT64_MAX;
    forget_history(self);
}

void tracker_set_resolution(tracker *self, int64_t resolution_ns)
{
    self->resolution_ns = resolution_ns;
}

bool tracker_has_enough(const tracker *self)
{
    return self->method != RS_SYNC_BEST && self->count >= tracker_needed(self->method);
}

bool tracker_is_unsteady(const tracker *self, int64_t local_ns)
{
    return local_ns < self->unsteady_until_ns;
}

static void estimate(tracker *self, const exchange *sample, const clock_model *limits)
{
    offset_sample proved = {.server_ns = sample->t2 + (sample->t3 - sample->t2) / 2,
                            .low_ns = sample->t3 - sample->t4 - resolution(self),
                            .high_ns = sample->t2 - sample->t1 + resolution(self)};
    estimator_add(&self->line, proved, &self->steady);
    self->model = self->steady;
    self->model.low_ns = min_i64(limits->low_ns, self->steady.low_ns);
    self->model.high_ns = max_i64(limits->high_ns, self->steady.high_ns);
    self->model.slew_ppm = limits->slew_ppm;
    self->count += self->count < UINT32_MAX;
}

exchange_outcome tracker_add(tracker *self, const exchange *sample)
{
    if (tracker_has_enough(self) || !is_in_order(sample)) {
        return EXCHANGE_IGNORED;
    }
    notice_ticks(self, sample);
    if (width_of(limits_of(sample, resolution(self), 0)) < 0) {
        return EXCHANGE_IGNORED; /* the server's part is longer than the whole */
    }
    exchange_outcome outcome = EXCHANGE_USED;
    clock_model limits = model_limits(self, sample);
    self->steady = steady_limits(self, sample);
    if (width_of(self->steady) < least_steady_width(self, sample)) {
        outcome = raise_alarm(self, sample, &limits);
    }
    estimate(self, sample, &limits);
    self->heard++;
    self->quickest_ns = min_i64(self->quickest_ns, exchange_round_trip(sample));
    return outcome;
}
