#include "client/core/replica.h"

#include "shared/checks.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <stdlib.h>
#include <string.h>

#define MAX_EVENTS 256

/* At one sample a second: overdue after 2 s of silence, and in holdover after 3 s. */
#define REPLY_WITHIN_NS (875 * RS_MILLISECOND)
#define HOLDOVER_NS     RS_SECOND

rs_result rs_replica_create(const rs_client_config *config, rs_replica **replica)
{
    REQUIRE(replica, RS_ERR_NULL);
    *replica = NULL;
    REQUIRE_STRUCT(config);
    REQUIRE((unsigned)config->role <= RS_ROLE_CONTROLLER, RS_ERR_RANGE);
    msg_hello hello = {.client_id = config->id, .role = config->role};
    REQUIRE(utf8_copy(hello.room, sizeof hello.room, config->room), RS_ERR_TEXT);
    REQUIRE(utf8_copy(hello.name, sizeof hello.name, config->name), RS_ERR_TEXT);

    rs_clock *clock;
    rs_clock_config timing = {sizeof timing, config->sync, config->resolution_ns};
    TRY(rs_clock_create(&timing, &clock));
    rs_replica *self = calloc(1, sizeof *self);
    if (!self) {
        rs_clock_destroy(clock);
        return RS_ERR_MEMORY;
    }
    self->clock = clock;
    self->hello = hello;
    self->sign = config->sign;
    self->key = config->key;
    self->due_ns = RS_NEVER;
    self->events = queue_make(sizeof(rs_event), MAX_EVENTS);
    requests_init(&self->asked);
    *replica = self;
    return RS_OK;
}

void rs_replica_destroy(rs_replica *replica)
{
    if (replica) {
        queue_free(&replica->events);
        queue_free(&replica->asked.commands);
        rs_clock_destroy(replica->clock);
        free(replica);
    }
}

void replica_emit(rs_replica *self, rs_event *event)
{
    event->size = sizeof *event;
    event->local_ns = self->now_ns;
    memcpy(event->room, self->known.match.head.room, sizeof event->room);
    queue_push_over(&self->events, event);
}

rs_result replica_check_time(const rs_replica *self, int64_t now_ns)
{
    REQUIRE(is_local_time(now_ns), RS_ERR_RANGE);
    return now_ns >= self->given_ns ? RS_OK : RS_ERR_BACKWARDS;
}

rs_result replica_set_time(rs_replica *self, int64_t now_ns)
{
    TRY(replica_check_time(self, now_ns));
    self->given_ns = now_ns;
    self->now_ns = max_i64(self->now_ns, now_ns);
    return RS_OK;
}

static int64_t reply_deadline(const rs_replica *self)
{
    return self->heard_ns + clock_longest_gap(self->clock) + REPLY_WITHIN_NS;
}

/* A client that was held up, and so asked late, must still give the server time to answer. */
int64_t rs_replica_overdue(const rs_replica *replica)
{
    if (!replica) {
        return RS_NEVER;
    }
    return max_i64(reply_deadline(replica), clock_waiting_since(replica->clock) + REPLY_WITHIN_NS);
}

static bool shows_known_server(const rs_replica *self)
{
    return clock_is_shown(self->clock) && self->shown.epoch == self->known.epoch;
}

static rs_status status_at(const rs_replica *self, int64_t local_ns)
{
    if (self->refused) {
        return RS_STATUS_REFUSED;
    }
    bool in_touch = self->session.open && local_ns < reply_deadline(self) + HOLDOVER_NS;
    if (!clock_is_shown(self->clock)) {
        return in_touch ? RS_STATUS_SYNCING : RS_STATUS_CONNECTING;
    }
    return in_touch && shows_known_server(self) ? RS_STATUS_SYNCED : RS_STATUS_HOLDOVER;
}

/* When the status will change if the server says no more. */
static int64_t status_deadline(const rs_replica *self, int64_t local_ns)
{
    int64_t holdover_ns = reply_deadline(self) + HOLDOVER_NS;
    return self->session.open && local_ns < holdover_ns ? holdover_ns : RS_NEVER;
}

anchor replica_position(const rs_replica *self, int64_t local_ns)
{
    const showing *shown = &self->shown;
    return timeline_at(&shown->match, &shown->course, clock_server_time(self->clock, local_ns));
}

/* Moves what has been learnt to the screen, but only once there are both a clock and a plan. */
static void show_news(rs_replica *self)
{
    knowledge *known = &self->known;
    if (!clock_is_learnt(self->clock) || !known->has_plan) {
        return;
    }
    self->shown.epoch = known->epoch;
    if (clock_show(self->clock, self->now_ns)) {
        rs_clock_reading time = {.size = sizeof time};
        rs_clock_read(self->clock, self->now_ns, &time);
        replica_emit(self, &(rs_event){.type = RS_EVENT_SYNCED,
                                       .sample = *clock_latest(self->clock),
                                       .count = time.samples_needed});
    }
    if (known->new_plan) {
        self->shown.match = known->match;
        self->shown.course = known->course;
        replica_emit(self, &(rs_event){.type = RS_EVENT_CHANGED});
    }
    known->new_plan = false;
}

static int64_t announce_status(rs_replica *self)
{
    rs_status status = status_at(self, self->now_ns);
    if (status != self->shown.status) {
        self->shown.status = status;
        replica_emit(self, &(rs_event){.type = RS_EVENT_CHANGED});
    }
    return status_deadline(self, self->now_ns);
}

static int64_t announce_phase(rs_replica *self)
{
    showing *shown = &self->shown;
    if (!clock_is_shown(self->clock)) {
        return RS_NEVER;
    }
    anchor now = replica_position(self, self->now_ns);
    bool had_phase = shown->watch.known;
    rs_event event;
    if (phase_watch_update(&shown->watch, &shown->match, &now, &event)) {
        /* Being ready is for one wait, and does not carry over a start or a reset. */
        self->asked.ready &= !had_phase && now.motion == MOTION_WAITING;
        replica_emit(self, &event);
    }
    return clock_local_time(self->clock, timeline_next_change(&shown->course, &now));
}

void replica_show_notice(rs_replica *self)
{
    showing *shown = &self->shown;
    const notice *next = &shown->next_notice;
    /* Each connection is sent the message again. The same words at a new time are news. */
    bool is_news = strcmp(next->text, shown->notice.text) != 0 ||
                   (next->text[0] && next->at_ns != shown->notice.at_ns);
    if (shown->has_next_notice && is_news) {
        rs_event event = {.type = RS_EVENT_MESSAGE, .server_ns = next->at_ns};
        memcpy(event.text, next->text, sizeof event.text);
        replica_emit(self, &event);
        shown->notice = *next;
    }
    shown->has_next_notice = false;
}

static int64_t announce_notice(rs_replica *self)
{
    if (!self->shown.has_next_notice || !shows_known_server(self)) {
        return RS_NEVER;
    }
    int64_t due_ns = clock_local_time(self->clock, self->shown.next_notice.at_ns);
    if (self->now_ns < due_ns) {
        return due_ns;
    }
    replica_show_notice(self);
    return RS_NEVER;
}

static void run_timers(rs_replica *self)
{
    if (self->now_ns < self->due_ns) {
        return;
    }
    show_news(self);
    int64_t due_ns = announce_status(self);
    due_ns = min_i64(due_ns, announce_phase(self));
    due_ns = min_i64(due_ns, announce_notice(self));
    self->due_ns = max_i64(min_i64(due_ns, requests_run_timers(self)), self->now_ns + 1);
}

/* During a sync there is no shown clock yet, but the samples so far have a bound. */
static int64_t bound_to_report(const rs_replica *self)
{
    if (shows_known_server(self)) {
        return clock_bound(self->clock, self->now_ns);
    }
    const rs_sample *latest = clock_latest(self->clock);
    return latest->number > 0 ? latest->bound_ns : UNKNOWN_BOUND;
}

/* These carry or measure a time, so nothing slow may come between `now_ns` and their leaving. */
static bool next_urgent(rs_replica *self, message *out)
{
    session *link = &self->session;
    if (link->owes_echo) {
        link->owes_echo = false;
        out->type = MSG_ECHO;
        out->time.id = link->echo_id;
        return true;
    }
    if (!clock_ask(self->clock, self->now_ns, &out->time.id)) {
        return false;
    }
    out->type = MSG_TIME_REQUEST;
    out->time.bound_ns = bound_to_report(self);
    return true;
}

static bool next_message(rs_replica *self, message *out)
{
    if (self->session.open && self->session.owes_hello) {
        self->session.owes_hello = false;
        out->type = MSG_HELLO;
        out->versions = OUR_VERSIONS;
        out->hello = self->hello;
        self->hello.last_epoch = self->known.epoch;
        return true;
    }
    if (self->session.open && next_urgent(self, out)) {
        return true;
    }
    run_timers(self);
    return requests_next(self, out);
}

rs_result rs_replica_next_packet(rs_replica *replica, int64_t now_ns, rs_packet *packet)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(packet);
    TRY(replica_set_time(replica, now_ns));
    message out;
    REQUIRE(next_message(replica, &out), RS_NONE);
    return message_encode(&out, replica->packet, packet) ? RS_OK : RS_ERR_RANGE;
}

rs_result rs_replica_next_event(rs_replica *replica, int64_t now_ns, rs_event *event)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(event);
    TRY(replica_set_time(replica, now_ns));
    run_timers(replica);
    return queue_pop(&replica->events, event) ? RS_OK : RS_NONE;
}

int64_t rs_replica_deadline(const rs_replica *replica)
{
    if (!replica) {
        return RS_NEVER;
    }
    int64_t due_ns = min_i64(replica->due_ns, requests_deadline(replica));
    if (replica->session.open) {
        due_ns = min_i64(due_ns, rs_clock_deadline(replica->clock));
    }
    return max_i64(due_ns, replica->now_ns);
}

static void read_countdown(const rs_replica *self, const rs_clock_reading *time, rs_reading *out)
{
    const showing *shown = &self->shown;
    out->server_ns = time->server_ns;
    out->bound_ns = time->bound_ns;
    out->rtt_ns = time->rtt_ns;
    out->drift_ppm = time->drift_ppm;

    anchor now = timeline_at(&shown->match, &shown->course, out->server_ns);
    int64_t changes_ns = reading_describe(out, &shown->match, &shown->course, &now);
    out->changes_ns = max_i64(clock_local_time(self->clock, changes_ns), out->local_ns + 1);
    out->pressed = self->asked.press.run == now.run && self->asked.press.round == out->round;
    out->ready = self->asked.ready;
}

rs_result rs_replica_read(const rs_replica *replica, int64_t local_ns, rs_reading *reading)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(reading);
    rs_clock_reading time = {.size = sizeof time};
    TRY(rs_clock_read(replica->clock, local_ns, &time));
    *reading = (rs_reading){.size = sizeof *reading,
                            .status = status_at(replica, local_ns),
                            .samples = time.samples,
                            .samples_needed = time.samples_needed,
                            .local_ns = local_ns};
    if (reading->status == RS_STATUS_SYNCED || reading->status == RS_STATUS_HOLDOVER) {
        read_countdown(replica, &time, reading);
    }
    return RS_OK;
}

rs_result rs_replica_server_time(const rs_replica *replica, int64_t local_ns, int64_t *server_ns)
{
    REQUIRE(replica && server_ns, RS_ERR_NULL);
    REQUIRE(is_local_time(local_ns), RS_ERR_RANGE);
    REQUIRE(clock_is_shown(replica->clock), RS_ERR_UNSYNCED);
    *server_ns = clock_server_time(replica->clock, local_ns);
    return RS_OK;
}

rs_result rs_replica_local_time(const rs_replica *replica, int64_t server_ns, int64_t *local_ns)
{
    REQUIRE(replica, RS_ERR_NULL);
    return rs_clock_local_time(replica->clock, server_ns, local_ns);
}
