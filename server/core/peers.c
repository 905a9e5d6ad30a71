#include "server/core/peers.h"

#include "server/core/directory.h"
#include "server/core/events.h"
#include "server/core/pace.h"
#include "server/core/seat.h"
#include "shared/checks.h"
#include "shared/nanos.h"
#include "shared/protocol.h"

#include <stdlib.h>

#define HELLO_WITHIN_NS (5 * RS_SECOND)
#define SWEEP_EVERY_NS  RS_SECOND
#define LATE_REQUEST_NS (1500 * RS_MILLISECOND) /* time for a resend or two */

/* 50 packets a second, in bursts of up to 100. A long list takes many pages. */
#define PACKET_COST_NS (20 * RS_MILLISECOND)
#define PAGE_COST_NS   (2 * RS_MILLISECOND)
#define BURST_NS       (2 * RS_SECOND)

/* The rate limit keeps each peer's share of the replies below this. */
#define REPLIES_PER_PEER 128

/* One page of the list looks at no more peers than this, however few are in the room. */
#define PEERS_PER_PAGE 4096

typedef struct {
    uint64_t connection; /* its half of the challenge; 0 if the peer is absent */
    bool refused;        /* only its refusal is left to send */
    bool is_operator;    /* it has signed something with the key */
    int64_t heard_ns;
    int64_t busy_until_ns; /* the rate limit: each packet moves this on */
    int64_t interval_ns;   /* as it was last told */
    int64_t bound_ns;
    delay_meter delay;
    char *assigned; /* owned: the room that the game has chosen, or null */
    seat *seat;     /* owned; null until it has joined */
} peer;

typedef struct {
    uint32_t peer;
    uint32_t id;
    uint64_t connection;
    int64_t received_ns;
} time_reply;

struct peers {
    const rs_authority_config *config;
    rooms *rooms;
    commands *commands;
    outbox *outbox;
    queue *events;
    queue replies; /* of time_reply */
    uint64_t connections;
    uint32_t clients;
    pace pace;
    int64_t sweep_due_ns;
    peer all[];
};

peers *peers_create(const rs_authority_config *config, rooms *all, commands *to_rooms,
                    outbox *to_peers, queue *events)
{
    peers *self = calloc(1, sizeof *self + config->max_peers * sizeof(peer));
    if (self) {
        *self = (peers){
            .config = config,
            .rooms = all,
            .commands = to_rooms,
            .outbox = to_peers,
            .events = events,
            .replies = queue_make(sizeof(time_reply), REPLIES_PER_PEER * (size_t)config->max_peers),
            .sweep_due_ns = RS_NEVER};
    }
    return self;
}

void peers_destroy(peers *self)
{
    if (!self) {
        return;
    }
    for (uint32_t i = 0; i < self->config->max_peers; i++) {
        peers_disconnect(self, i, 0);
    }
    queue_free(&self->replies);
    free(self);
}

static uint32_t number_of(const peers *self, const peer *who)
{
    return (uint32_t)(who - self->all);
}

static int64_t sample_interval(const peers *self)
{
    return pace_interval(&self->pace, self->clients);
}

int64_t peers_patience(const peers *self)
{
    return sample_interval(self) / 8 * 9 + LATE_REQUEST_NS;
}

/* ---- Coming and going ---- */

/* Why a peer is sent away. */
typedef struct {
    rs_result result;
    char name[RS_NAME_SIZE]; /* that it asked for, if it has no seat */
    char text[RS_TEXT_SIZE]; /* empty for the result's own phrase */
} grounds;

static void emit_about(const peers *self, const peer *who, rs_event *event, int64_t now_ns)
{
    const room *in = who->seat ? seat_room(who->seat) : NULL;
    event->peer = number_of(self, who);
    if (in) {
        event->screens = roster_list(room_roster(in))->screens - (event->type == RS_EVENT_LEFT);
        utf8_append(event->name, sizeof event->name, member_name(seat_member(who->seat)));
    }
    events_emit(self->events, in ? room_name(in) : "", now_ns, event);
}

static void forget(peers *self, peer *who, int64_t now_ns)
{
    if (who->seat && member_is_screen(seat_member(who->seat))) {
        self->clients--;
        emit_about(self, who, &(rs_event){.type = RS_EVENT_LEFT}, now_ns);
    }
    if (who->seat) {
        seat_leave(who->seat, now_ns);
    }
    outbox_reset(self->outbox, number_of(self, who), 0);
    free(who->assigned);
    *who = (peer){0};
}

/* An operator is still told the outcome of a command, which may be what sends it away. */
static void refuse(peers *self, peer *who, const rs_event *why, int64_t now_ns)
{
    uint32_t number = number_of(self, who);
    uint64_t connection = who->connection;
    const message *unsent = outbox_posted(self->outbox, number, OWE_ANSWER);
    msg_outcome answer = unsent ? unsent->outcome : (msg_outcome){0};
    forget(self, who, now_ns);
    message last = {.type = MSG_REFUSAL, .versions = OUR_VERSIONS, .outcome.result = why->result};
    memcpy(last.outcome.text, why->text, sizeof last.outcome.text);
    if (!outbox_post(self->outbox, number, 0, OWE_REFUSAL, &last)) {
        return;
    }
    *who = (peer){.connection = connection, .refused = true};
    if (answer.sequence) {
        last = (message){MSG_ANSWER, .outcome = answer};
        outbox_post(self->outbox, number, 0, OWE_ANSWER, &last);
    }
}

static void reject(peers *self, peer *who, const grounds *why, int64_t now_ns)
{
    rs_event event = {.type = RS_EVENT_REJECTED, .result = why->result};
    utf8_append(event.name, sizeof event.name, who->seat ? "" : why->name);
    utf8_append(event.text, sizeof event.text, why->text[0] ? why->text : rs_strerror(why->result));
    emit_about(self, who, &event, now_ns);
    refuse(self, who, &event, now_ns);
}

static void send_away(peers *self, peer *who, rs_result result, const char *reason, int64_t now_ns)
{
    grounds why = {.result = result};
    utf8_append(why.text, sizeof why.text, reason);
    reject(self, who, &why, now_ns);
}

rs_result peers_connect(peers *self, uint32_t number, const char *assigned, int64_t now_ns)
{
    char *copy = assigned ? calloc(1, RS_NAME_SIZE) : NULL;
    REQUIRE(copy || !assigned, RS_ERR_MEMORY);
    if (copy) {
        utf8_append(copy, RS_NAME_SIZE, assigned);
    }
    peer *who = &self->all[number];
    forget(self, who, now_ns);
    *who = (peer){.connection = ++self->connections,
                  .heard_ns = now_ns,
                  .bound_ns = UNKNOWN_BOUND,
                  .assigned = copy};
    outbox_reset(self->outbox, number, who->connection);
    outbox_owe(self->outbox, number, OWE_GREETING);
    self->sweep_due_ns = min_i64(self->sweep_due_ns, now_ns + SWEEP_EVERY_NS);
    return RS_OK;
}

rs_result peers_disconnect(peers *self, uint32_t number, int64_t now_ns)
{
    REQUIRE(number < self->config->max_peers && self->all[number].connection, RS_ERR_PEER);
    forget(self, &self->all[number], now_ns);
    return RS_OK;
}

void peers_empty_room(peers *self, const room *closed, int64_t now_ns)
{
    char reason[RS_TEXT_SIZE] = "the room '";
    utf8_append(reason, sizeof reason, room_name(closed));
    utf8_append(reason, sizeof reason, "' has been closed");
    for (const member *next; (next = roster_next(room_roster(closed), NULL));) {
        send_away(self, &self->all[member_peer(next)], RS_ERR_ROOM, reason, now_ns);
    }
}

bool peers_have_connected(const peers *self)
{
    return self->connections > 0;
}

static rs_result join(peers *self, peer *who, const message *in, int64_t now_ns, grounds *why)
{
    const msg_hello *hello = &in->hello;
    memcpy(why->name, hello->name, sizeof why->name);
    room *wanted = rooms_find(self->rooms, who->assigned ? who->assigned : hello->room);
    if (!wanted && !who->assigned) {
        directory_explain(self->rooms, hello->room, why->text);
    }
    REQUIRE(wanted, RS_ERR_ROOM);
    /* A client that lost its connection is often back before the server has noticed. Its old self
     * must not hold a seat, or hold up the ready-up. */
    const member *old = roster_find_client(room_roster(wanted), hello->client_id);
    if (old && hello->last_epoch == self->config->epoch) {
        send_away(self, &self->all[member_peer(old)], RS_ERR_REPLACED, "", now_ns);
    }
    bool is_screen = hello->role != RS_ROLE_CONTROLLER;
    challenge greeting = {self->config->epoch, who->connection};
    who->is_operator = seat_is_for_operator(in, greeting, self->config);
    REQUIRE(!is_screen || who->is_operator || self->clients < self->config->max_clients,
            RS_ERR_FULL);
    who->seat = seat_take(wanted, number_of(self, who), greeting, in, now_ns);
    REQUIRE(who->seat, RS_ERR_MEMORY);
    if (is_screen) {
        events_allow_for(self->events, ++self->clients);
        emit_about(self, who, &(rs_event){.type = RS_EVENT_JOINED}, now_ns);
    }
    return RS_OK;
}

bool peers_is_guest(const peers *self, uint32_t number)
{
    const peer *who = &self->all[number];
    return !who->is_operator && !(who->seat && member_is_screen(seat_member(who->seat)));
}

bool peers_find(const peers *self, uint32_t number, const room **in, const delay_meter **delay)
{
    if (!peers_listen_to(self, number) || !self->all[number].seat) {
        return false;
    }
    *in = seat_room(self->all[number].seat);
    *delay = &self->all[number].delay;
    return true;
}

/* ---- What comes in ---- */

static void list_screens(const peers *self, const room *in, uint32_t next, player_list *page)
{
    int64_t end = min_i64((int64_t)next + PEERS_PER_PAGE, self->config->max_peers);
    for (; next < end && page->count < RS_MAX_LISTED; next++) {
        const peer *who = &self->all[next];
        const member *listed =
            who->seat && seat_room(who->seat) == in ? seat_member(who->seat) : NULL;
        if (listed && member_is_screen(listed)) {
            rs_player *entry = &page->players[page->count++];
            *entry = (rs_player){.rtt_ns = delay_round_trip(&who->delay),
                                 .bound_ns = who->bound_ns,
                                 .ready = member_is_ready(listed)};
            utf8_append(entry->name, sizeof entry->name, member_name(listed));
        }
    }
    page->screens = roster_list(room_roster(in))->screens;
    page->cursor = next < self->config->max_peers ? next : 0;
}

static void post_page(const peers *self, const peer *to, const message *asked)
{
    bool of_rooms = asked->type == MSG_ROOMS_REQUEST;
    const room *in = seat_room(to->seat);
    message page = {.type = of_rooms ? MSG_ROOMS : MSG_LIST, .list.count = 0};
    if (of_rooms) {
        directory_page(self->rooms, to->assigned ? in : NULL, asked->after_room, &page.list);
    } else {
        list_screens(self, in, asked->cursor, &page.list);
    }
    outbox_post(self->outbox, number_of(self, to), to->connection, of_rooms ? OWE_ROOMS : OWE_LIST,
                &page);
}

static void take_command(const peers *self, peer *from, const message *in, int64_t now_ns)
{
    request given;
    if (seat_request(from->seat, in, self->config, &given)) {
        from->is_operator = true;
        commands_submit(self->commands, &given, now_ns);
    } else {
        commands_refuse(self->commands, &given, RS_ERR_KEY, "", now_ns);
    }
}

/* False if a client has no business sending it. */
static bool take_from_seated(const peers *self, peer *who, const message *in, int64_t arrived_ns,
                             int64_t now_ns)
{
    switch (in->type) {
    case MSG_READY:
        room_set_ready(seat_room(who->seat), seat_member(who->seat), in->ready, now_ns);
        return true;
    case MSG_BUZZ:
        seat_press(who->seat, in, &who->delay, arrived_ns);
        outbox_owe(self->outbox, number_of(self, who), OWE_STANDING);
        return true;
    case MSG_COMMAND:
        take_command(self, who, in, now_ns);
        return true;
    case MSG_LIST_REQUEST:
    case MSG_ROOMS_REQUEST:
        post_page(self, who, in);
        return true;
    default:
        /* A client that was held up finds several greetings waiting, and may answer each. */
        return in->type == MSG_HELLO;
    }
}

static rs_result charge(peer *who, message_type type, int64_t now_ns)
{
    bool is_page = type == MSG_LIST_REQUEST || type == MSG_ROOMS_REQUEST;
    who->busy_until_ns =
        max_i64(who->busy_until_ns, now_ns) + (is_page ? PAGE_COST_NS : PACKET_COST_NS);
    return who->busy_until_ns - now_ns <= BURST_NS ? RS_OK : RS_ERR_TOO_FAST;
}

/* Time requests have their own channel, so they may overtake the hello. */
static rs_result take(peers *self, peer *who, const message *in, int64_t arrived_ns, int64_t now_ns,
                      grounds *why)
{
    TRY(charge(who, in->type, now_ns));
    if (in->type == MSG_TIME_REQUEST) {
        who->bound_ns = in->time.bound_ns;
        time_reply reply = {number_of(self, who), in->time.id, who->connection, arrived_ns};
        return queue_push(&self->replies, &reply) ? RS_OK : RS_ERR_MEMORY;
    }
    if (in->type == MSG_ECHO) {
        delay_echoed(&who->delay, in->time.id, arrived_ns);
        return RS_OK;
    }
    if (in->type == MSG_HELLO && !who->seat) {
        return join(self, who, in, now_ns, why);
    }
    bool fits = in->type >= MSG_FIRST_OPTIONAL ||
                (who->seat && take_from_seated(self, who, in, arrived_ns, now_ns));
    return fits ? RS_OK : message_unexpected(in, why->text);
}

bool peers_listen_to(const peers *self, uint32_t number)
{
    return number < self->config->max_peers && self->all[number].connection &&
           !self->all[number].refused;
}

rs_result peers_receive(peers *self, uint32_t number, const void *bytes, size_t length,
                        int64_t arrived_ns, int64_t now_ns)
{
    peer *who = &self->all[number];
    message in;
    grounds why;
    why.name[0] = why.text[0] = '\0';
    why.result = message_decode(&in, bytes, length, why.text);
    why.result = why.result ? why.result : take(self, who, &in, arrived_ns, now_ns, &why);
    if (why.result != RS_OK) {
        reject(self, who, &why, now_ns);
    } else if (who->seat) { /* nothing but a hello stops the clock that runs from the greeting */
        who->heard_ns = now_ns;
        member_hear(seat_member(who->seat), now_ns);
    }
    return why.result;
}

/* ---- What goes out ---- */

bool peers_owe_time(const peers *self)
{
    return self->replies.count > 0;
}

static bool next_time_reply(peers *self, int64_t now_ns, uint32_t *number, message *out)
{
    time_reply reply;
    while (queue_pop(&self->replies, &reply)) {
        peer *to = &self->all[reply.peer];
        if (to->connection == reply.connection && !to->refused) {
            pace_note_reply(&self->pace, now_ns - reply.received_ns, now_ns);
            to->interval_ns = sample_interval(self);
            *number = reply.peer;
            out->type = MSG_TIME_REPLY;
            out->extended = self->config->resolution_ns > 0;
            out->time = (msg_time){.id = reply.id,
                                   .received_ns = reply.received_ns,
                                   .sent_ns = now_ns,
                                   .interval_ns = to->interval_ns,
                                   .wants_echo = delay_ask(&to->delay, reply.id, now_ns),
                                   .resolution_ns = self->config->resolution_ns};
            return true;
        }
    }
    return false;
}

/* As seat_write. What was posted is in `out` already. */
static rs_result write_owed(peers *self, peer *to, owed what, int64_t now_ns, message *out)
{
    switch (what) {
    case OWE_REFUSAL:
        *to = (peer){0};
        return RS_OK;
    case OWE_ANSWER:
    case OWE_LIST:
    case OWE_ROOMS:
        return RS_OK;
    case OWE_FAREWELL:
        return RS_ERR_REPLACED;
    case OWE_GREETING:
        *out = (message){MSG_GREETING, OUR_VERSIONS,
                         .greeting = {self->config->epoch, to->connection}};
        return RS_OK;
    default:
        TRY(seat_write(to->seat, what, self->config, now_ns, out));
        if (seat_lacks_phases(to->seat)) {
            outbox_owe(self->outbox, number_of(self, to), OWE_PHASES);
        }
        return RS_OK;
    }
}

bool peers_next_message(peers *self, int64_t now_ns, uint32_t *number, message *out)
{
    if (next_time_reply(self, now_ns, number, out)) {
        return true;
    }
    for (owed what; (what = outbox_next(self->outbox, number, out));) {
        rs_result result = write_owed(self, &self->all[*number], what, now_ns, out);
        if (result == RS_OK) {
            return true;
        }
        if (result != RS_NONE) {
            send_away(self, &self->all[*number], result, "", now_ns);
        }
    }
    return false;
}

/* ---- Silence ---- */

static void drop_if_silent(peers *self, peer *who, int64_t now_ns)
{
    int64_t silence_ns = now_ns - who->heard_ns;
    int64_t interval_ns = max_i64(who->interval_ns, sample_interval(self));
    /* A game that allows for a long loading screen allows for one before the hello too. */
    bool is_patient = self->config->silence_ns > DEFAULT_SILENCE_NS;
    if (!who->seat && silence_ns >= (is_patient ? self->config->silence_ns : HELLO_WITHIN_NS)) {
        send_away(self, who, RS_ERR_TIMEOUT, is_patient ? "no hello" : "no hello within 5 s",
                  now_ns);
    } else if (who->seat && silence_ns - interval_ns >= self->config->silence_ns) {
        send_away(self, who, RS_ERR_TIMEOUT, "the client has fallen silent", now_ns);
    }
}

void peers_run_timers(peers *self, int64_t now_ns)
{
    if (now_ns < self->sweep_due_ns) {
        return;
    }
    size_t most_events = self->events->count + MAX_EVENTS / 2;
    self->sweep_due_ns = RS_NEVER;
    for (uint32_t i = 0; i < self->config->max_peers; i++) {
        if (self->events->count >= most_events) {
            /* Thousands can fall silent together. Let the caller take their events first. */
            self->sweep_due_ns = now_ns + 20 * RS_MILLISECOND;
            return;
        }
        if (peers_listen_to(self, i)) {
            drop_if_silent(self, &self->all[i], now_ns);
            self->sweep_due_ns = now_ns + SWEEP_EVERY_NS;
        }
    }
}

int64_t peers_deadline(const peers *self)
{
    return peers_owe_time(self) || !outbox_is_empty(self->outbox) ? 0 : self->sweep_due_ns;
}
