/* What comes in: a peer's life from greeting to leaving, and the limits that it is held to. */
#include "server/core/authority.h"

#include "shared/checks.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

#define HELLO_WITHIN_NS (5 * RS_SECOND)
#define SILENCE_NS      (10 * RS_SECOND) /* on top of the sample interval */
#define SWEEP_EVERY_NS  RS_SECOND

/* 50 packets a second, in bursts of up to 100. A long list of screens takes many pages. */
#define PACKET_COST_NS (20 * RS_MILLISECOND)
#define PAGE_COST_NS   (2 * RS_MILLISECOND)
#define BURST_NS       (2 * RS_SECOND)

static void emit_about(rs_authority *self, const peer *who, rs_event *event)
{
    event->peer = authority_peer_number(self, who);
    event->screens = who->room ? who->room->roster.screens : 0;
    memcpy(event->name, who->name, sizeof event->name);
    authority_emit(self, who->room, event);
}

static void unseat(rs_authority *self, peer *who)
{
    outbox_forget(self, who);
    bool was_joined = who->stage == PEER_JOINED;
    who->stage = PEER_ABSENT;
    if (was_joined) {
        room_release(self, who);
    }
    if (was_joined && who->role != RS_ROLE_CONTROLLER) {
        self->clients--;
        emit_about(self, who, &(rs_event){.type = RS_EVENT_LEFT});
    }
}

static void reject(rs_authority *self, peer *who, rs_result result, const char *reason)
{
    rs_event event = {.type = RS_EVENT_REJECTED, .result = result};
    utf8_append(event.text, sizeof event.text, reason[0] ? reason : rs_strerror(result));
    emit_about(self, who, &event);
    unseat(self, who);
    outbox_refuse(self, who, result, event.text);
}

static peer *find_peer(const rs_authority *self, uint32_t number)
{
    bool present = number < self->config.max_peers && self->peers[number].stage != PEER_ABSENT;
    return present ? &self->peers[number] : NULL;
}

rs_result rs_authority_connect(rs_authority *authority, uint32_t peer_number, int64_t now_ns)
{
    REQUIRE(authority, RS_ERR_NULL);
    REQUIRE(peer_number < authority->config.max_peers, RS_ERR_RANGE);
    TRY(authority_set_time(authority, now_ns));
    peer *who = &authority->peers[peer_number];
    unseat(authority, who);
    *who = (peer){.stage = PEER_GREETED,
                  .connection = ++authority->connections,
                  .heard_ns = authority->now_ns,
                  .bound_ns = UNKNOWN_BOUND};
    outbox_owe(authority, who, OWE_GREETING);
    authority->sweep_due_ns = min_i64(authority->sweep_due_ns, authority->now_ns + SWEEP_EVERY_NS);
    authority_wake(authority, authority->sweep_due_ns);
    return RS_OK;
}

rs_result rs_authority_disconnect(rs_authority *authority, uint32_t peer_number)
{
    REQUIRE(authority, RS_ERR_NULL);
    peer *who = find_peer(authority, peer_number);
    REQUIRE(who, RS_ERR_PEER);
    unseat(authority, who);
    return RS_OK;
}

static rs_result explain_rooms(const rs_authority *self, const char *wanted,
                               char reason[RS_TEXT_SIZE])
{
    utf8_append(reason, RS_TEXT_SIZE, "no room named '");
    utf8_append(reason, RS_TEXT_SIZE, wanted);
    utf8_append(reason, RS_TEXT_SIZE, "'; the rooms are: ");
    for (uint32_t i = 0; i < self->room_count; i++) {
        const char *name = self->rooms[i]->match.head.room;
        bool fits = strlen(reason) + strlen(name) + sizeof ", , and more" <= RS_TEXT_SIZE;
        utf8_append(reason, RS_TEXT_SIZE, i ? ", " : "");
        utf8_append(reason, RS_TEXT_SIZE, fits ? name : "and more");
        if (!fits) {
            break;
        }
    }
    return RS_ERR_ROOM;
}

/* A client that lost its connection is often back before the server has noticed. Its old self
 * must not hold a seat, or hold up the ready-up. */
static void replace_old_self(rs_authority *self, room *place, uint64_t client_id)
{
    for (peer *old = TAILQ_FIRST(&place->members); old; old = TAILQ_NEXT(old, in_room)) {
        if (old->client_id == client_id) {
            reject(self, old, RS_ERR_REPLACED, "");
            return;
        }
    }
}

static void take_identity(peer *who, const msg_hello *hello)
{
    who->client_id = hello->client_id;
    who->role = hello->role;
    who->awaited = hello->role == RS_ROLE_PLAYER && hello->name[0];
    memcpy(who->name, hello->name, sizeof who->name);
    if (!who->name[0]) {
        utf8_append(who->name, sizeof who->name, "screen ");
        utf8_append_number(who->name, sizeof who->name, hello->client_id % 10000, 4);
    }
}

static rs_result join(rs_authority *self, peer *who, const msg_hello *hello,
                      char reason[RS_TEXT_SIZE])
{
    take_identity(who, hello);
    room *place = authority_find_room(self, hello->room);
    if (!place) {
        return explain_rooms(self, hello->room, reason);
    }
    if (hello->last_epoch == self->config.epoch) {
        replace_old_self(self, place, hello->client_id);
    }
    bool takes_seat = hello->role != RS_ROLE_CONTROLLER;
    REQUIRE(!takes_seat || self->clients < self->config.max_clients, RS_ERR_FULL);
    who->stage = PEER_JOINED;
    room_admit(self, place, who);
    if (takes_seat) {
        self->clients++;
        emit_about(self, who, &(rs_event){.type = RS_EVENT_JOINED});
    }
    return RS_OK;
}

static rs_result queue_reply(rs_authority *self, peer *who, const msg_time *request,
                             int64_t arrived_ns)
{
    who->bound_ns = request->bound_ns;
    time_reply reply = {
        .to = who, .connection = who->connection, .id = request->id, .received_ns = arrived_ns};
    return queue_push(&self->replies, &reply) ? RS_OK : RS_ERR_MEMORY;
}

static rs_result handle_member(rs_authority *self, peer *who, const message *in, int64_t arrived_ns,
                               char reason[RS_TEXT_SIZE])
{
    switch (in->type) {
    case MSG_READY:
        room_set_ready(self, who, in->ready);
        return RS_OK;
    case MSG_BUZZ:
        room_buzz(self, who, &in->buzz, arrived_ns);
        return RS_OK;
    case MSG_COMMAND:
        orders_receive(self, who, &in->command);
        return RS_OK;
    case MSG_LIST_REQUEST:
        who->list_cursor = in->cursor;
        outbox_owe(self, who, OWE_LIST);
        return RS_OK;
    default:
        return message_unexpected(in, reason);
    }
}

/* Time requests have their own channel, so they may overtake the hello. */
static rs_result handle(rs_authority *self, peer *who, const message *in, int64_t arrived_ns,
                        char reason[RS_TEXT_SIZE])
{
    if (in->type == MSG_TIME_REQUEST) {
        return queue_reply(self, who, &in->time, arrived_ns);
    }
    if (in->type == MSG_ECHO) {
        delay_echoed(&who->delay, in->time.id, arrived_ns);
        return RS_OK;
    }
    if (in->type >= MSG_FIRST_OPTIONAL) {
        return RS_OK;
    }
    if (who->stage == PEER_JOINED) {
        return handle_member(self, who, in, arrived_ns, reason);
    }
    return in->type == MSG_HELLO ? join(self, who, &in->hello, reason)
                                 : message_unexpected(in, reason);
}

static rs_result take_packet(rs_authority *self, peer *who, const void *bytes, size_t length,
                             int64_t arrived_ns, char reason[RS_TEXT_SIZE])
{
    message in;
    TRY(message_decode(&in, bytes, length, reason));
    int64_t cost_ns = in.type == MSG_LIST_REQUEST ? PAGE_COST_NS : PACKET_COST_NS;
    who->busy_until_ns = max_i64(who->busy_until_ns, self->now_ns) + cost_ns;
    REQUIRE(who->busy_until_ns - self->now_ns <= BURST_NS, RS_ERR_TOO_FAST);
    TRY(handle(self, who, &in, arrived_ns, reason));
    /* Nothing but a hello stops the clock that runs from the greeting. */
    if (who->stage == PEER_JOINED) {
        who->heard_ns = self->now_ns;
    }
    return RS_OK;
}

rs_result rs_authority_receive(rs_authority *authority, uint32_t peer_number, const void *bytes,
                               size_t length, int64_t arrived_ns)
{
    REQUIRE(authority && (bytes || length == 0), RS_ERR_NULL);
    int64_t arrival_ns = 0;
    TRY(authority_to_server_time(authority, arrived_ns, &arrival_ns));
    peer *who = find_peer(authority, peer_number);
    REQUIRE(who && who->stage != PEER_REFUSED, RS_ERR_PEER);
    authority->now_ns = max_i64(authority->now_ns, arrival_ns);

    char reason[RS_TEXT_SIZE];
    reason[0] = '\0';
    rs_result result = take_packet(authority, who, bytes, length, arrival_ns, reason);
    if (result != RS_OK) {
        reject(authority, who, result, reason);
    }
    return result;
}

static void drop_if_silent(rs_authority *self, peer *who)
{
    int64_t silence_ns = self->now_ns - who->heard_ns;
    if (who->stage == PEER_GREETED && silence_ns >= HELLO_WITHIN_NS) {
        reject(self, who, RS_ERR_TIMEOUT, "no hello within 5 s");
    } else if (who->stage == PEER_JOINED &&
               silence_ns >= SILENCE_NS + authority_sample_interval(self)) {
        reject(self, who, RS_ERR_TIMEOUT, "the client has fallen silent");
    }
}

void peers_sweep(rs_authority *self)
{
    size_t most_events = self->events.count + MAX_EVENTS / 2;
    self->sweep_due_ns = RS_NEVER;
    for (uint32_t i = 0; i < self->config.max_peers; i++) {
        if (self->peers[i].stage == PEER_ABSENT) {
            continue;
        }
        if (self->events.count >= most_events) {
            /* Thousands can fall silent together. Let the caller take their events first. */
            self->sweep_due_ns = self->now_ns + 20 * RS_MILLISECOND;
            return;
        }
        drop_if_silent(self, &self->peers[i]);
        self->sweep_due_ns = self->now_ns + SWEEP_EVERY_NS;
    }
}
