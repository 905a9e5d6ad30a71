/* rs_clock: the sampler asks, the tracker learns, and the slew shows the result. */
#include "client/clock/clock.h"

#include "client/clock/sampler.h"
#include "client/clock/slew.h"
#include "client/clock/tracker.h"
#include "shared/checks.h"

#include <stdlib.h>

#define HOLDOVER_AFTER_NS (3 * RS_SECOND)

struct rs_clock {
    rs_sync method;
    int64_t resolution_ns;
    int64_t given_ns; /* the caller's latest `now_ns` */
    int64_t heard_ns;

    rs_sample latest;
    int64_t rtt_ns;
    uint32_t sync_samples; /* towards the latest sync */
    bool is_learnt;
    bool new_model; /* these two have yet to be shown */
    bool new_sync;

    sampler asking;
    slew shown;
    tracker learnt;
};

/* ---- Learning ------------------------------------------------------------------------------ */

static uint32_t samples_wanted(const rs_clock *self)
{
    return tracker_needed(self->method) - self->sync_samples;
}

void clock_connect(rs_clock *self, uint64_t seed, bool new_server)
{
    sampler_connect(&self->asking, seed);
    if (new_server || !self->is_learnt) {
        self->latest.number = 0;
        self->is_learnt = self->new_sync = false;
        tracker_init(&self->learnt, self->method);
    }
    if (self->method == RS_SYNC_BEST || !self->is_learnt) {
        self->sync_samples = 0;
        sampler_burst(&self->asking, samples_wanted(self));
    }
}

bool clock_ask(rs_clock *self, int64_t now_ns, uint32_t *id)
{
    return sampler_request(&self->asking, now_ns, id);
}

static void note_sample(rs_clock *self, const exchange *sample)
{
    const clock_model *model = &self->learnt.model;
    int64_t offset_ns = clock_model_offset(model, sample->t4);
    self->latest = (rs_sample){.number = self->latest.number + 1,
                               .t1 = sample->t1,
                               .t2 = sample->t2,
                               .t3 = sample->t3,
                               .t4 = sample->t4,
                               .offset_ns = offset_ns,
                               .bound_ns = clock_model_bound(model, sample->t4, offset_ns),
                               .drift_ppm = model->rate * 1e6};
    self->rtt_ns = exchange_round_trip(sample);
    self->new_model = true;
    if (samples_wanted(self) > 0 && ++self->sync_samples == tracker_needed(self->method)) {
        self->is_learnt = self->new_sync = true;
    }
    sampler_burst(&self->asking, samples_wanted(self)); /* makes up for any that were lost */
}

static bool learn(rs_clock *self, const exchange *sample)
{
    bool was_unsteady = tracker_is_unsteady(&self->learnt, sample->t4);
    exchange_outcome outcome = tracker_add(&self->learnt, sample);
    if (outcome == EXCHANGE_IGNORED) {
        return false;
    }
    if (outcome == EXCHANGE_RESTARTED) {
        sampler_doubt(&self->asking);
        /* A slew restarts the history at every exchange. Only the first gets a new sync. */
        self->sync_samples = was_unsteady ? self->sync_samples : 0;
    }
    note_sample(self, sample);
    return true;
}

bool clock_take(rs_clock *self, const clock_reply *reply, int64_t arrived_ns)
{
    exchange sample = {.t2 = reply->received_ns, .t3 = reply->sent_ns, .t4 = arrived_ns};
    if (!sampler_reply(&self->asking, reply->id, &sample.t1)) {
        return false;
    }
    self->heard_ns = max_i64(self->heard_ns, arrived_ns);
    tracker_set_resolution(&self->learnt, self->resolution_ns + reply->resolution_ns);
    bool is_sample = learn(self, &sample);
    sampler_pace(&self->asking, reply->interval_ns, tracker_is_unsteady(&self->learnt, arrived_ns),
                 arrived_ns);
    return is_sample;
}

const rs_sample *clock_latest(const rs_clock *self)
{
    return &self->latest;
}

bool clock_is_learnt(const rs_clock *self)
{
    return self->is_learnt;
}

int64_t clock_longest_gap(const rs_clock *self)
{
    return sampler_longest_gap(&self->asking);
}

int64_t clock_waiting_since(const rs_clock *self)
{
    return sampler_waiting_since(&self->asking);
}

/* ---- Showing ------------------------------------------------------------------------------- */

bool clock_show(rs_clock *self, int64_t now_ns)
{
    if (!self->is_learnt || !self->new_model) {
        return false;
    }
    slew_follow(&self->shown, &self->learnt.model, now_ns);
    bool new_sync = self->new_sync;
    self->new_model = self->new_sync = false;
    return new_sync;
}

bool clock_is_shown(const rs_clock *self)
{
    return self->shown.started;
}

int64_t clock_server_time(const rs_clock *self, int64_t local_ns)
{
    return slew_server_time(&self->shown, local_ns);
}

int64_t clock_local_time(const rs_clock *self, int64_t server_ns)
{
    return slew_local_time(&self->shown, server_ns);
}

int64_t clock_bound(const rs_clock *self, int64_t local_ns)
{
    return slew_bound(&self->shown, local_ns);
}

/* ---- The public functions ------------------------------------------------------------------ */

static rs_result check_config(const rs_clock_config *config)
{
    REQUIRE_STRUCT(config);
    REQUIRE((unsigned)config->sync <= RS_SYNC_SINGLE, RS_ERR_RANGE);
    REQUIRE(config->resolution_ns >= 0 && config->resolution_ns <= RS_MAX_RESOLUTION, RS_ERR_RANGE);
    return RS_OK;
}

static rs_result check_time(const rs_clock *self, int64_t now_ns)
{
    REQUIRE(is_local_time(now_ns), RS_ERR_RANGE);
    return now_ns >= self->given_ns ? RS_OK : RS_ERR_BACKWARDS;
}

rs_result rs_clock_create(const rs_clock_config *config, rs_clock **clock)
{
    REQUIRE(clock, RS_ERR_NULL);
    *clock = NULL;
    TRY(check_config(config));
    rs_clock *self = calloc(1, sizeof *self);
    REQUIRE(self, RS_ERR_MEMORY);
    self->method = config->sync;
    self->resolution_ns = config->resolution_ns;
    tracker_init(&self->learnt, self->method);
    sampler_init(&self->asking, self->method != RS_SYNC_BEST);
    sampler_burst(&self->asking, samples_wanted(self));
    *clock = self;
    return RS_OK;
}

void rs_clock_destroy(rs_clock *clock)
{
    free(clock);
}

int64_t rs_clock_deadline(const rs_clock *clock)
{
    return clock ? max_i64(sampler_deadline(&clock->asking), clock->given_ns) : RS_NEVER;
}

rs_result rs_clock_request(rs_clock *clock, int64_t now_ns, uint8_t request[RS_CLOCK_DATAGRAM])
{
    REQUIRE(clock && request, RS_ERR_NULL);
    TRY(check_time(clock, now_ns));
    clock->given_ns = now_ns;
    uint32_t id;
    REQUIRE(clock_ask(clock, now_ns, &id), RS_NONE);
    datagram_write(DATAGRAM_REQUEST, (clock_reply){.id = id}, request);
    return RS_OK;
}

rs_result rs_clock_answer(const rs_clock_config *config, const void *request, size_t length,
                          int64_t arrived_ns, int64_t now_ns, uint8_t reply[RS_CLOCK_DATAGRAM])
{
    TRY(check_config(config));
    REQUIRE(reply && (request || length == 0), RS_ERR_NULL);
    REQUIRE(is_server_time(arrived_ns) && is_server_time(now_ns), RS_ERR_RANGE);
    REQUIRE(arrived_ns <= now_ns, RS_ERR_BACKWARDS);
    clock_reply asked;
    REQUIRE(datagram_read(DATAGRAM_REQUEST, request, length, &asked), RS_ERR_MALFORMED);
    clock_reply answer = {asked.id, arrived_ns, now_ns, .resolution_ns = config->resolution_ns};
    datagram_write(DATAGRAM_REPLY, answer, reply);
    return RS_OK;
}

rs_result rs_clock_receive(rs_clock *clock, const void *reply, size_t length, int64_t arrived_ns,
                           int64_t now_ns)
{
    REQUIRE(clock && (reply || length == 0), RS_ERR_NULL);
    REQUIRE(is_local_time(arrived_ns), RS_ERR_RANGE);
    TRY(check_time(clock, now_ns));
    REQUIRE(arrived_ns <= now_ns, RS_ERR_BACKWARDS);
    clock_reply answer;
    REQUIRE(datagram_read(DATAGRAM_REPLY, reply, length, &answer), RS_ERR_MALFORMED);
    clock->given_ns = now_ns;
    REQUIRE(clock_take(clock, &answer, arrived_ns), RS_NONE);
    clock_show(clock, now_ns);
    return RS_OK;
}

static rs_status status_at(const rs_clock *self, int64_t local_ns)
{
    bool in_touch = self->latest.number > 0 && local_ns < self->heard_ns + HOLDOVER_AFTER_NS;
    if (!clock_is_shown(self)) {
        return in_touch ? RS_STATUS_SYNCING : RS_STATUS_CONNECTING;
    }
    return in_touch ? RS_STATUS_SYNCED : RS_STATUS_HOLDOVER;
}

rs_result rs_clock_read(const rs_clock *clock, int64_t local_ns, rs_clock_reading *reading)
{
    REQUIRE(clock, RS_ERR_NULL);
    REQUIRE_STRUCT(reading);
    REQUIRE(is_local_time(local_ns), RS_ERR_RANGE);
    *reading = (rs_clock_reading){.size = sizeof *reading,
                                  .status = status_at(clock, local_ns),
                                  .samples = clock->sync_samples,
                                  .samples_needed = tracker_needed(clock->method)};
    if (clock_is_shown(clock)) {
        reading->server_ns = clock_server_time(clock, local_ns);
        reading->bound_ns = clock_bound(clock, local_ns);
        reading->rtt_ns = clock->rtt_ns;
        reading->drift_ppm = clock->shown.leg.target.rate * 1e6;
    }
    return RS_OK;
}

rs_result rs_clock_local_time(const rs_clock *clock, int64_t server_ns, int64_t *local_ns)
{
    REQUIRE(clock && local_ns, RS_ERR_NULL);
    REQUIRE(is_server_time(server_ns), RS_ERR_RANGE);
    REQUIRE(clock_is_shown(clock), RS_ERR_UNSYNCED);
    *local_ns = clock_local_time(clock, server_ns);
    return RS_OK;
}
