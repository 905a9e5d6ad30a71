#include "server/core/authority.h"

#include "server/core/course.h"
#include "shared/checks.h"
#include "shared/command.h"
#include "shared/hash.h"
#include "shared/nanos.h"

#include <stdlib.h>
#include <string.h>

#define DEFAULT_PEERS   256
#define MAX_PEERS       (1U << 20)
#define DEFAULT_LEAD_NS (300 * RS_MILLISECOND)
#define MAX_LEAD_NS     (10 * RS_SECOND)
#define MAX_ORDERS      64

/* Past this many time requests a second, clients are asked to sample less often. */
#define REQUEST_BUDGET 8000

static rs_authority_config with_defaults(rs_authority_config config, int64_t now_ns)
{
    config.max_peers = config.max_peers ? config.max_peers : DEFAULT_PEERS;
    config.max_clients = config.max_clients ? config.max_clients : config.max_peers;
    config.lead_ns = config.lead_ns ? config.lead_ns : DEFAULT_LEAD_NS;
    config.epoch = config.epoch ? config.epoch : hash_number(HASH_START, (uint64_t)now_ns);
    return config;
}

rs_result rs_authority_create(const rs_authority_config *config, int64_t now_ns,
                              rs_authority **authority)
{
    REQUIRE(authority, RS_ERR_NULL);
    *authority = NULL;
    REQUIRE_STRUCT(config);
    REQUIRE(is_local_time(now_ns) && config->max_peers <= MAX_PEERS, RS_ERR_RANGE);
    REQUIRE(config->lead_ns >= 0 && config->lead_ns <= MAX_LEAD_NS, RS_ERR_RANGE);
    rs_authority *self = calloc(1, sizeof *self);
    REQUIRE(self, RS_ERR_MEMORY);
    self->config = with_defaults(*config, now_ns);
    self->origin_ns = now_ns;
    self->sweep_due_ns = RS_NEVER;
    self->events = queue_make(sizeof(rs_event), MAX_EVENTS);
    self->orders = queue_make(sizeof(order), MAX_ORDERS);
    outbox_init(self);
    self->peers = calloc(self->config.max_peers, sizeof *self->peers);
    if (!self->peers) {
        rs_authority_destroy(self);
        return RS_ERR_MEMORY;
    }
    *authority = self;
    return RS_OK;
}

void rs_authority_destroy(rs_authority *authority)
{
    if (!authority) {
        return;
    }
    for (uint32_t i = 0; i < authority->room_count; i++) {
        free(authority->rooms[i]);
    }
    queue_free(&authority->replies);
    queue_free(&authority->refusals);
    queue_free(&authority->events);
    queue_free(&authority->orders);
    free(authority->peers);
    free(authority);
}

room *authority_find_room(const rs_authority *self, const char *name)
{
    for (uint32_t i = 0; i < self->room_count; i++) {
        if (!name || !name[0] || strcmp(self->rooms[i]->match.head.room, name) == 0) {
            return self->rooms[i];
        }
    }
    return NULL;
}

static rs_result open_room(const rs_authority *self, room *place, const rs_match *match)
{
    TRY(schedule_from_match(&place->match, match));
    REQUIRE(!authority_find_room(self, place->match.head.room), RS_ERR_MATCH);
    place->start_ns = match->start == RS_START_AT ? match->start_ns : self->now_ns;
    REQUIRE(place->start_ns >= self->now_ns - RS_MAX_LENGTH &&
                place->start_ns <= self->now_ns + RS_MAX_LENGTH,
            RS_ERR_RANGE);
    course_context context = {
        .match = &place->match, .start_ns = place->start_ns, .now_ns = self->now_ns};
    place->record.course = course_begin(context, self->config.epoch);
    place->watch_due_ns = self->now_ns;
    TAILQ_INIT(&place->members);
    return RS_OK;
}

rs_result rs_authority_add_room(rs_authority *authority, const rs_match *match)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE(authority->room_count < RS_MAX_ROOMS, RS_ERR_RANGE);
    room *place = calloc(1, sizeof *place);
    REQUIRE(place, RS_ERR_MEMORY);
    rs_result result = open_room(authority, place, match);
    if (result != RS_OK) {
        free(place);
        return result;
    }
    authority->rooms[authority->room_count++] = place;
    orders_save_by(authority, authority->now_ns);
    return RS_OK;
}

uint32_t authority_peer_number(const rs_authority *self, const peer *who)
{
    return (uint32_t)(who - self->peers);
}

int64_t authority_sample_interval(const rs_authority *self)
{
    return clamp_i64(self->clients * (RS_SECOND / REQUEST_BUDGET), SAMPLE_INTERVAL_NS,
                     MAX_SAMPLE_INTERVAL_NS);
}

void authority_emit(rs_authority *self, const room *place, rs_event *event)
{
    event->size = sizeof *event;
    event->local_ns = self->origin_ns + self->now_ns;
    if (place) {
        memcpy(event->room, place->match.head.room, sizeof event->room);
    }
    queue_push_over(&self->events, event);
}

rs_result authority_to_server_time(const rs_authority *self, int64_t local_ns, int64_t *server_ns)
{
    REQUIRE(is_local_time(local_ns) && is_server_time(local_ns - self->origin_ns), RS_ERR_RANGE);
    *server_ns = local_ns - self->origin_ns;
    return RS_OK;
}

rs_result authority_set_time(rs_authority *self, int64_t local_ns)
{
    int64_t server_ns = 0;
    TRY(authority_to_server_time(self, local_ns, &server_ns));
    REQUIRE(server_ns >= self->given_ns, RS_ERR_BACKWARDS);
    self->given_ns = server_ns;
    self->now_ns = max_i64(self->now_ns, server_ns);
    return RS_OK;
}

void authority_wake(rs_authority *self, int64_t at_ns)
{
    self->due_ns = min_i64(self->due_ns, at_ns);
}

static void run_timers(rs_authority *self)
{
    if (self->now_ns < self->due_ns) {
        return;
    }
    self->due_ns = RS_NEVER;
    if (self->now_ns >= self->sweep_due_ns) {
        peers_sweep(self);
    }
    authority_wake(self, self->sweep_due_ns);
    for (uint32_t i = 0; i < self->room_count; i++) {
        authority_wake(self, room_run_timers(self, self->rooms[i]));
    }
    authority_wake(self, orders_run_timers(self));
}

rs_result rs_authority_next_packet(rs_authority *authority, int64_t now_ns, rs_packet *packet)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE_STRUCT(packet);
    TRY(authority_set_time(authority, now_ns));
    /* Work done between a reply's stamp and its sending would look like network delay. */
    if (authority->replies.count == 0) {
        run_timers(authority);
    }
    return outbox_next(authority, packet) ? RS_OK : RS_NONE;
}

rs_result rs_authority_next_event(rs_authority *authority, int64_t now_ns, rs_event *event)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE_STRUCT(event);
    TRY(authority_set_time(authority, now_ns));
    run_timers(authority);
    if (queue_pop(&authority->events, event)) {
        return RS_OK;
    }
    /* This event is not queued: a full queue drops its oldest, and commands wait on this one. */
    REQUIRE(authority->save.stage == SAVE_WANTED, RS_NONE);
    authority->save.stage = SAVE_WRITING;
    *event = (rs_event){.size = sizeof *event, .type = RS_EVENT_SAVE, .local_ns = now_ns};
    return RS_OK;
}

int64_t rs_authority_deadline(const rs_authority *authority)
{
    if (!authority) {
        return RS_NEVER;
    }
    if (!outbox_is_empty(authority) || authority->save.stage == SAVE_WANTED) {
        return authority->origin_ns + authority->now_ns;
    }
    return authority->due_ns == RS_NEVER ? RS_NEVER : authority->origin_ns + authority->due_ns;
}

rs_result rs_authority_server_time(const rs_authority *authority, int64_t local_ns,
                                   int64_t *server_ns)
{
    REQUIRE(authority && server_ns, RS_ERR_NULL);
    return authority_to_server_time(authority, local_ns, server_ns);
}

rs_result rs_authority_read(const rs_authority *authority, const char *room_name, int64_t local_ns,
                            rs_reading *reading)
{
    int64_t server_ns = 0;
    TRY(rs_authority_server_time(authority, local_ns, &server_ns));
    REQUIRE_STRUCT(reading);
    const room *place = authority_find_room(authority, room_name);
    REQUIRE(place, RS_ERR_ROOM);
    *reading = (rs_reading){.size = sizeof *reading,
                            .status = RS_STATUS_SYNCED,
                            .local_ns = local_ns,
                            .server_ns = server_ns};
    anchor now = timeline_at(&place->match, &place->record.course, server_ns);
    int64_t changes_ns = reading_describe(reading, &place->match, &place->record.course, &now);
    reading->changes_ns = changes_ns == RS_NEVER ? RS_NEVER : authority->origin_ns + changes_ns;
    return RS_OK;
}

rs_result rs_authority_command(rs_authority *authority, const char *room_name,
                               const rs_command *command, int64_t now_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE_STRUCT(command);
    order given = {.room = authority_find_room(authority, room_name)};
    REQUIRE(given.room, RS_ERR_ROOM);
    TRY(command_from_api(&given.command, command));
    TRY(authority_set_time(authority, now_ns));
    return orders_submit(authority, &given);
}

rs_result rs_authority_judge(const rs_authority *authority, uint32_t peer_number,
                             const char *phase_name, int64_t stamp_ns, int64_t arrived_ns,
                             rs_verdict *verdict)
{
    int64_t arrival_ns = 0;
    TRY(rs_authority_server_time(authority, arrived_ns, &arrival_ns));
    REQUIRE(phase_name, RS_ERR_NULL);
    REQUIRE_STRUCT(verdict);
    REQUIRE(peer_number < authority->config.max_peers, RS_ERR_PEER);
    const peer *who = &authority->peers[peer_number];
    REQUIRE(who->stage == PEER_JOINED, RS_ERR_PEER);
    const schedule *match = &who->room->match;
    const phase *wanted = schedule_find(match, phase_name);
    REQUIRE(wanted, RS_ERR_MATCH);

    verdict->server_ns = delay_credit(&who->delay, stamp_ns, arrival_ns);
    anchor then = timeline_at(match, &who->room->record.course, verdict->server_ns);
    verdict->round = schedule_round(match, then.step);
    verdict->in_time = schedule_phase(match, then.step) == wanted &&
                       timeline_state(match, &then) == RS_STATE_RUNNING;
    return RS_OK;
}
