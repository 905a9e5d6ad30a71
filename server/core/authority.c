/* rs_authority: checks each call, turns local time into server time, and puts the parts together.
 * Every time below this file is a server time. */
#include "server/core/events.h"
#include "server/core/peers.h"
#include "server/core/saved.h"
#include "server/core/verdict.h"
#include "shared/checks.h"
#include "shared/command.h"
#include "shared/hash.h"
#include "shared/nanos.h"
#include "shared/protocol.h"
#include "shared/reading.h"

#include <stdlib.h>

#define DEFAULT_PEERS   256
#define MAX_PEERS       (1U << 20)
#define DEFAULT_LEAD_NS (300 * RS_MILLISECOND)
#define MAX_LEAD_NS     (10 * RS_SECOND)

struct rs_authority {
    rs_authority_config config;
    int64_t origin_ns; /* the local time of server time zero */
    int64_t given_ns;  /* the caller's latest `now_ns` */
    int64_t now_ns;    /* the latest time known to have come */

    queue events;
    outbox *outbox;
    rooms *rooms;
    commands *commands;
    peers *peers;
    uint8_t packet[RS_MAX_PACKET];
};

static rs_result take_config(rs_authority_config *config, const rs_authority_config *given,
                             int64_t now_ns)
{
    REQUIRE_STRUCT(given);
    STRUCT_TAKE(config, given);
    REQUIRE(is_local_time(now_ns) && config->max_peers <= MAX_PEERS, RS_ERR_RANGE);
    REQUIRE(config->lead_ns >= 0 && config->lead_ns <= MAX_LEAD_NS && config->silence_ns >= 0,
            RS_ERR_RANGE);
    REQUIRE(config->resolution_ns >= 0 && config->resolution_ns <= RS_MAX_RESOLUTION, RS_ERR_RANGE);
    config->max_peers = config->max_peers ? config->max_peers : DEFAULT_PEERS;
    config->max_clients = config->max_clients ? config->max_clients : config->max_peers;
    config->lead_ns = config->lead_ns ? config->lead_ns : DEFAULT_LEAD_NS;
    config->silence_ns = config->silence_ns ? config->silence_ns : DEFAULT_SILENCE_NS;
    config->epoch = config->epoch ? config->epoch : hash_number(HASH_START, (uint64_t)now_ns);
    return RS_OK;
}

rs_result rs_authority_create(const rs_authority_config *config, int64_t now_ns,
                              rs_authority **authority)
{
    REQUIRE(authority, RS_ERR_NULL);
    *authority = NULL;
    rs_authority_config whole = {0};
    TRY(take_config(&whole, config, now_ns));
    rs_authority *self = calloc(1, sizeof *self);
    REQUIRE(self, RS_ERR_MEMORY);
    self->config = whole;
    self->origin_ns = now_ns;
    self->events = queue_make(sizeof(rs_event), MAX_EVENTS);
    self->outbox = outbox_create(whole.max_peers);
    self->rooms = rooms_create(self->outbox, &self->events, whole.epoch);
    self->commands = commands_create(&self->config, self->rooms, self->outbox, &self->events);
    self->peers =
        peers_create(&self->config, self->rooms, self->commands, self->outbox, &self->events);
    if (!self->outbox || !self->rooms || !self->commands || !self->peers) {
        rs_authority_destroy(self);
        return RS_ERR_MEMORY;
    }
    *authority = self;
    return RS_OK;
}

void rs_authority_destroy(rs_authority *authority)
{
    if (authority) {
        peers_destroy(authority->peers);
        commands_destroy(authority->commands);
        rooms_destroy(authority->rooms);
        outbox_destroy(authority->outbox);
        queue_free(&authority->events);
        free(authority);
    }
}

/* ---- Time ---- */

rs_result rs_authority_server_time(const rs_authority *authority, int64_t local_ns,
                                   int64_t *server_ns)
{
    REQUIRE(authority && server_ns, RS_ERR_NULL);
    REQUIRE(is_local_time(local_ns) && is_server_time(local_ns - authority->origin_ns),
            RS_ERR_RANGE);
    *server_ns = local_ns - authority->origin_ns;
    return RS_OK;
}

static rs_result check_time(const rs_authority *self, int64_t local_ns, int64_t *server_ns)
{
    TRY(rs_authority_server_time(self, local_ns, server_ns));
    return *server_ns >= self->given_ns ? RS_OK : RS_ERR_BACKWARDS;
}

static rs_result set_time(rs_authority *self, int64_t local_ns)
{
    int64_t server_ns = 0;
    TRY(check_time(self, local_ns, &server_ns));
    self->given_ns = server_ns;
    self->now_ns = max_i64(self->now_ns, server_ns);
    return RS_OK;
}

static int64_t local_time(const rs_authority *self, int64_t server_ns)
{
    return server_ns == RS_NEVER ? RS_NEVER : self->origin_ns + server_ns;
}

static void clear_closed_rooms(rs_authority *self)
{
    for (room *closed; (closed = rooms_take_closed(self->rooms));) {
        commands_forget_room(self->commands, room_name(closed), self->now_ns);
        peers_empty_room(self->peers, closed, self->now_ns);
        room_close(closed, self->now_ns); /* no press now waits for its player's name */
        room_destroy(closed);
    }
}

static void run_room(rs_authority *self, room *due)
{
    room_wishes wishes = room_run_timers(due, self->now_ns, peers_patience(self->peers));
    if (wishes.save) {
        commands_save_by(self->commands, self->now_ns);
    }
    if (wishes.command.type) {
        request given = {.change.command = wishes.command};
        utf8_append(given.change.room, sizeof given.change.room, room_name(due));
        utf8_append(given.sender.name, sizeof given.sender.name, wishes.sender);
        commands_submit(self->commands, &given, self->now_ns);
    }
}

static void run_timers(rs_authority *self)
{
    peers_run_timers(self->peers, self->now_ns);
    for (room *due; (due = rooms_next_due(self->rooms, self->now_ns));) {
        run_room(self, due);
    }
    commands_run_timers(self->commands, self->now_ns);
}

int64_t rs_authority_deadline(const rs_authority *authority)
{
    if (!authority) {
        return RS_NEVER;
    }
    int64_t due_ns = min_i64(peers_deadline(authority->peers), rooms_deadline(authority->rooms));
    due_ns = min_i64(due_ns, commands_deadline(authority->commands));
    return local_time(authority, max_i64(due_ns, authority->now_ns));
}

/* ---- Peers ---- */

static rs_result connect_peer(rs_authority *self, uint32_t peer, const room *assigned,
                              int64_t now_ns)
{
    REQUIRE(peer < self->config.max_peers, RS_ERR_RANGE);
    TRY(set_time(self, now_ns));
    return peers_connect(self->peers, peer, assigned ? room_name(assigned) : NULL, self->now_ns);
}

rs_result rs_authority_connect(rs_authority *authority, uint32_t peer, int64_t now_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    return connect_peer(authority, peer, NULL, now_ns);
}

rs_result rs_authority_connect_to(rs_authority *authority, uint32_t peer, const char *name,
                                  int64_t now_ns)
{
    REQUIRE(authority && name, RS_ERR_NULL);
    const room *assigned = rooms_find(authority->rooms, name);
    REQUIRE(assigned && name[0], RS_ERR_ROOM);
    return connect_peer(authority, peer, assigned, now_ns);
}

rs_result rs_authority_disconnect(rs_authority *authority, uint32_t peer)
{
    REQUIRE(authority, RS_ERR_NULL);
    return peers_disconnect(authority->peers, peer, authority->now_ns);
}

rs_result rs_authority_receive(rs_authority *authority, uint32_t peer, const void *bytes,
                               size_t length, int64_t arrived_ns)
{
    REQUIRE(bytes || length == 0, RS_ERR_NULL);
    int64_t arrival_ns = 0;
    TRY(rs_authority_server_time(authority, arrived_ns, &arrival_ns));
    REQUIRE(peers_listen_to(authority->peers, peer), RS_ERR_PEER);
    authority->now_ns = max_i64(authority->now_ns, arrival_ns);
    return peers_receive(authority->peers, peer, bytes, length, arrival_ns, authority->now_ns);
}

rs_result rs_authority_next_packet(rs_authority *authority, int64_t now_ns, rs_packet *packet)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE_STRUCT(packet);
    TRY(set_time(authority, now_ns));
    /* Work done between a reply's stamp and its sending would look like network delay. */
    if (!peers_owe_time(authority->peers)) {
        run_timers(authority);
    }
    message out;
    rs_packet whole;
    uint32_t peer = 0;
    do {
        REQUIRE(peers_next_message(authority->peers, authority->now_ns, &peer, &out), RS_NONE);
    } while (!message_encode(&out, authority->packet, &whole));
    whole.peer = peer;
    whole.guest = peers_is_guest(authority->peers, peer);
    whole.close = out.type == MSG_REFUSAL;
    whole.reason = whole.close ? out.outcome.result : RS_OK;
    STRUCT_GIVE(packet, &whole);
    return RS_OK;
}

rs_result rs_authority_next_event(rs_authority *authority, int64_t now_ns, rs_event *event)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE_STRUCT(event);
    TRY(set_time(authority, now_ns));
    run_timers(authority);
    rooms_catch_up(authority->rooms, authority->now_ns);
    rs_event whole;
    /* A question waits for the other events, unless there may be no end to them. */
    bool may_ask = authority->events.count == 0 || events_are_piling_up(&authority->events);
    rs_event_type question = may_ask ? commands_next_event(authority->commands) : 0;
    if (question) {
        whole = (rs_event){.type = question, .local_ns = authority->given_ns};
    } else {
        REQUIRE(queue_pop(&authority->events, &whole), RS_NONE);
    }
    whole.local_ns = local_time(authority, whole.local_ns);
    STRUCT_GIVE(event, &whole);
    return RS_OK;
}

rs_result rs_authority_judge(const rs_authority *authority, uint32_t peer, const char *phase_name,
                             int64_t stamp_ns, int64_t arrived_ns, rs_verdict *verdict)
{
    int64_t arrival_ns = 0;
    TRY(rs_authority_server_time(authority, arrived_ns, &arrival_ns));
    REQUIRE(phase_name, RS_ERR_NULL);
    REQUIRE_STRUCT(verdict);
    const room *in = NULL;
    const delay_meter *delay = NULL;
    REQUIRE(peers_find(authority->peers, peer, &in, &delay), RS_ERR_PEER);
    rs_verdict whole;
    TRY(verdict_on(record_timeline(room_record(in)), phase_name,
                   delay_credit(delay, stamp_ns, arrival_ns), &whole));
    STRUCT_GIVE(verdict, &whole);
    return RS_OK;
}

/* ---- Rooms ---- */

rs_result rs_authority_add_room(rs_authority *authority, const rs_match *match)
{
    REQUIRE(authority, RS_ERR_NULL);
    description added;
    rs_result result = description_from_match(&added, match, authority->now_ns);
    result = result ? result : rooms_open(authority->rooms, &added, authority->now_ns);
    schedule_free(&added.schedule);
    if (result == RS_OK) {
        commands_save_by(authority->commands, authority->now_ns);
    }
    return result;
}

rs_result rs_authority_remove_room(rs_authority *authority, const char *name)
{
    REQUIRE(authority && name, RS_ERR_NULL);
    const room *found = rooms_find(authority->rooms, name);
    REQUIRE(found && name[0], RS_ERR_ROOM);
    rooms_close(authority->rooms, found);
    clear_closed_rooms(authority);
    commands_save_by(authority->commands, authority->now_ns);
    return RS_OK;
}

rs_result rs_authority_doubt(rs_authority *authority, const char *name, int64_t step_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    room *found = rooms_find(authority->rooms, name);
    REQUIRE(found, RS_ERR_ROOM);
    room_set_doubt(found, clamp_i64(step_ns, -MAX_SERVER_NS, MAX_SERVER_NS));
    commands_save_by(authority->commands, authority->now_ns);
    return RS_OK;
}

rs_result rs_authority_next_room(const rs_authority *authority, char name[RS_NAME_SIZE])
{
    REQUIRE(authority && name, RS_ERR_NULL);
    REQUIRE(memchr(name, '\0', RS_NAME_SIZE), RS_ERR_TEXT);
    const room *last = name[0] ? rooms_find(authority->rooms, name) : NULL;
    REQUIRE(last || !name[0], RS_ERR_ROOM);
    const room *next = rooms_next(authority->rooms, last);
    REQUIRE(next, RS_NONE);
    memcpy(name, room_name(next), RS_NAME_SIZE);
    return RS_OK;
}

rs_result rs_authority_read(const rs_authority *authority, const char *name, int64_t local_ns,
                            rs_reading *reading)
{
    rs_reading whole = {.status = RS_STATUS_SYNCED, .local_ns = local_ns};
    TRY(rs_authority_server_time(authority, local_ns, &whole.server_ns));
    REQUIRE_STRUCT(reading);
    const room *found = rooms_find(authority->rooms, name);
    REQUIRE(found, RS_ERR_ROOM);
    position now = timeline_at(record_timeline(room_record(found)), whole.server_ns);
    whole.changes_ns = local_time(authority, reading_describe(&whole, &now));
    whole.start_ns = record_start(room_record(found));
    whole.doubt_ns = room_doubt(found);
    whole.web_port = authority->config.web_port;
    whole.web_local = authority->config.web_local;
    STRUCT_GIVE(reading, &whole);
    return RS_OK;
}

/* ---- Commands and edits ---- */

rs_result rs_authority_command(rs_authority *authority, const char *name, const rs_command *command,
                               int64_t now_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE_STRUCT(command);
    rs_command whole = {0};
    STRUCT_TAKE(&whole, command);
    const room *found = rooms_find(authority->rooms, name);
    REQUIRE(found, RS_ERR_ROOM);
    request given = {0};
    memcpy(given.change.room, room_name(found), RS_NAME_SIZE);
    TRY(command_from_api(&given.change.command, &whole));
    REQUIRE(given.change.command.seen != SEEN_ON_JOINING, RS_ERR_UNSYNCED);
    TRY(set_time(authority, now_ns));
    return commands_submit(authority->commands, &given, authority->now_ns);
}

rs_result rs_authority_update_room(rs_authority *authority, const rs_match *match, int64_t now_ns)
{
    int64_t server_ns = 0;
    TRY(check_time(authority, now_ns, &server_ns));
    request given = {0};
    rs_result result = change_from_matches(&given.change, &match, 1, server_ns);
    const room *found = result == RS_OK
                            ? rooms_find(authority->rooms, given.change.matches->schedule.head.room)
                            : NULL;
    if (!found) {
        change_free(&given.change);
        return result == RS_OK ? RS_ERR_ROOM : result;
    }
    memcpy(given.change.room, room_name(found), RS_NAME_SIZE);
    set_time(authority, now_ns);
    return commands_submit(authority->commands, &given, authority->now_ns);
}

rs_result rs_authority_reload(rs_authority *authority, const rs_match *const *matches, size_t count,
                              int64_t now_ns)
{
    REQUIRE(matches || count == 0, RS_ERR_NULL);
    TRY(set_time(authority, now_ns));
    request given = {0};
    rs_result result = change_from_matches(&given.change, matches, count, authority->now_ns);
    given.change.command.all_rooms = true;
    commands_claim_reload(authority->commands, &given);
    if (result != RS_OK) {
        commands_refuse(authority->commands, &given, result, "", authority->now_ns);
        return result;
    }
    result = commands_submit(authority->commands, &given, authority->now_ns);
    clear_closed_rooms(authority);
    return result;
}

rs_result rs_authority_refuse_reload(rs_authority *authority, const char *reason)
{
    REQUIRE(authority && reason, RS_ERR_NULL);
    request given = {.change.command.type = RS_COMMAND_RELOAD};
    commands_claim_reload(authority->commands, &given);
    commands_refuse(authority->commands, &given, RS_ERR_EDIT, reason, authority->now_ns);
    return RS_OK;
}

/* ---- The saved state ---- */

rs_result rs_authority_save(const rs_authority *authority, int64_t now_ns, void *buffer,
                            size_t capacity, size_t *length)
{
    REQUIRE(length && (buffer || capacity == 0), RS_ERR_NULL);
    int64_t server_ns = 0;
    TRY(check_time(authority, now_ns, &server_ns));
    wire w = wire_writer(buffer, capacity);
    saved_write(&w, authority->rooms, authority->commands, server_ns);
    *length = w.used;
    REQUIRE(w.used <= capacity, RS_ERR_BUFFER);
    return w.fault ? RS_ERR_RANGE : RS_OK;
}

rs_result rs_authority_saved(rs_authority *authority, const char *failure, int64_t now_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE(commands_are_saving(authority->commands), RS_ERR_ORDER);
    TRY(set_time(authority, now_ns));
    commands_saved(authority->commands, failure, authority->now_ns);
    clear_closed_rooms(authority);
    return RS_OK;
}

rs_result rs_authority_restore(rs_authority *authority, const void *bytes, size_t length,
                               int64_t elapsed_ns, int64_t now_ns)
{
    REQUIRE(authority && bytes, RS_ERR_NULL);
    REQUIRE(!peers_have_connected(authority->peers) && commands_are_idle(authority->commands),
            RS_ERR_ORDER);
    restoring into = {authority->rooms, authority->commands, &authority->events, elapsed_ns, 0};
    TRY(check_time(authority, now_ns, &into.now_ns));
    TRY(saved_restore(&into, bytes, length));
    for (size_t i = 0; i < authority->events.count; i++) {
        ((rs_event *)queue_at(&authority->events, i))->local_ns = into.now_ns;
    }
    authority->now_ns = authority->given_ns = into.now_ns;
    authority->origin_ns = now_ns - into.now_ns;
    commands_save_by(authority->commands, into.now_ns);
    return RS_OK;
}
