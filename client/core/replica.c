/* rs_replica: checks each call, and puts the clock, the contact with the server, the mirrored
 * match, the player and the requests together. Times are local unless they say otherwise. */
#include "client/core/replica.h"

#include "client/clock/clock.h"
#include "client/core/contact.h"
#include "client/core/mirror.h"
#include "client/core/player.h"
#include "client/core/requests.h"
#include "shared/checks.h"
#include "shared/nanos.h"
#include "shared/protocol.h"
#include "shared/reading.h"

#include <stdlib.h>

#define MAX_EVENTS 256

/* Twice what the server's rate limit charges. */
#define REQUEST_GAP_NS (40 * RS_MILLISECOND)
#define PAGE_GAP_NS    (4 * RS_MILLISECOND)

struct rs_replica {
    rs_status status;       /* as last announced */
    int64_t given_ns;       /* the caller's latest `now_ns` */
    int64_t due_ns;         /* no timer is due before this */
    int64_t quiet_until_ns; /* keeps within the server's rate limit */

    announcer news;
    rs_clock *clock;
    contact *contact;
    mirror *mirror;
    player *player;
    requests *requests;
    uint8_t packet[RS_MAX_PACKET];
};

static rs_result make_parts(rs_replica *self, const rs_client_config *config)
{
    REQUIRE((unsigned)config->role <= RS_ROLE_CONTROLLER, RS_ERR_RANGE);
    msg_hello hello = {.client_id = config->id, .role = config->role};
    REQUIRE(utf8_copy(hello.room, sizeof hello.room, config->room), RS_ERR_TEXT);
    REQUIRE(utf8_copy(hello.name, sizeof hello.name, config->name), RS_ERR_TEXT);
    rs_clock_config timing = {sizeof timing, config->sync, config->resolution_ns};
    TRY(rs_clock_create(&timing, &self->clock));
    self->due_ns = RS_NEVER;
    self->news.events = queue_make(sizeof(rs_event), MAX_EVENTS);
    self->contact = contact_create(&self->news, self->clock, &hello);
    self->mirror = mirror_create(&self->news);
    self->player = player_create(&self->news, hello.name);
    self->requests = requests_create(&self->news, config->sign, config->key);
    return self->contact && self->mirror && self->player && self->requests ? RS_OK : RS_ERR_MEMORY;
}

rs_result rs_replica_create(const rs_client_config *config, rs_replica **replica)
{
    REQUIRE(replica, RS_ERR_NULL);
    *replica = NULL;
    REQUIRE_STRUCT(config);
    rs_client_config whole = {0};
    STRUCT_TAKE(&whole, config);
    rs_replica *self = calloc(1, sizeof *self);
    rs_result result = self ? make_parts(self, &whole) : RS_ERR_MEMORY;
    if (result != RS_OK) {
        rs_replica_destroy(self);
        return result;
    }
    *replica = self;
    return RS_OK;
}

void rs_replica_destroy(rs_replica *replica)
{
    if (replica) {
        requests_destroy(replica->requests);
        player_destroy(replica->player);
        mirror_destroy(replica->mirror);
        contact_destroy(replica->contact);
        rs_clock_destroy(replica->clock);
        queue_free(&replica->news.events);
        free(replica);
    }
}

/* ---- Time and status ---- */

static rs_result check_time(const rs_replica *self, int64_t now_ns)
{
    REQUIRE(is_local_time(now_ns), RS_ERR_RANGE);
    return now_ns >= self->given_ns ? RS_OK : RS_ERR_BACKWARDS;
}

static rs_result set_time(rs_replica *self, int64_t now_ns)
{
    TRY(check_time(self, now_ns));
    self->given_ns = now_ns;
    self->news.now_ns = max_i64(self->news.now_ns, now_ns);
    return RS_OK;
}

int64_t rs_replica_overdue(const rs_replica *replica)
{
    return replica ? contact_overdue(replica->contact) : RS_NEVER;
}

bool replica_server_is_old(const rs_replica *self)
{
    return !contact_signing(self->contact).extended;
}

static rs_status status_at(const rs_replica *self, int64_t local_ns)
{
    if (contact_is_refused(self->contact)) {
        return RS_STATUS_REFUSED;
    }
    bool in_touch = contact_silent_from(self->contact, local_ns) != RS_NEVER;
    if (!clock_is_shown(self->clock)) {
        return in_touch ? RS_STATUS_SYNCING : RS_STATUS_CONNECTING;
    }
    return in_touch && mirror_shows_this_server(self->mirror) ? RS_STATUS_SYNCED
                                                              : RS_STATUS_HOLDOVER;
}

/* Shows what has been learnt, but only once there are both a clock and a plan. True for a new plan.
 */
static bool show_news(rs_replica *self, int64_t now_ns)
{
    if (!clock_is_learnt(self->clock) || !mirror_has_plan(self->mirror)) {
        return false;
    }
    if (clock_show(self->clock, now_ns)) {
        rs_clock_reading time = {.size = sizeof time};
        rs_clock_read(self->clock, now_ns, &time);
        announce(&self->news, &(rs_event){.type = RS_EVENT_SYNCED,
                                          .sample = *clock_latest(self->clock),
                                          .count = time.samples_needed});
    }
    return mirror_show(self->mirror, clock_server_time(self->clock, now_ns));
}

static void run_timers(rs_replica *self)
{
    int64_t now_ns = self->news.now_ns;
    if (now_ns < self->due_ns) {
        return;
    }
    bool new_plan = show_news(self, now_ns);
    if (status_at(self, now_ns) != self->status) {
        self->status = status_at(self, now_ns);
        announce(&self->news, &(rs_event){.type = RS_EVENT_CHANGED});
    }
    int64_t due_ns = contact_silent_from(self->contact, now_ns);
    if (clock_is_shown(self->clock)) {
        int64_t server_ns = clock_server_time(self->clock, now_ns);
        player_follow(self->player, mirror_timeline(self->mirror), new_plan, server_ns);
        due_ns = min_i64(due_ns,
                         clock_local_time(self->clock, mirror_announce(self->mirror, server_ns)));
    }
    due_ns = min_i64(due_ns, player_run_timers(self->player, now_ns));
    self->due_ns =
        max_i64(min_i64(due_ns, requests_run_timers(self->requests, now_ns)), now_ns + 1);
}

rs_result rs_replica_next_event(rs_replica *replica, int64_t now_ns, rs_event *event)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(event);
    TRY(set_time(replica, now_ns));
    run_timers(replica);
    rs_event *first = queue_at(&replica->news.events, 0);
    REQUIRE(first, RS_NONE);
    STRUCT_GIVE(event, first);
    queue_pop(&replica->news.events, NULL);
    return RS_OK;
}

/* ---- What comes in ---- */

static void take_greeting(rs_replica *self, const message *in)
{
    bool new_server = contact_begin(self->contact, in);
    mirror_connect(self->mirror, in->greeting, !replica_server_is_old(self));
    player_connect(self->player, new_server);
    requests_connect(self->requests, !replica_server_is_old(self));
}

static void take_roster(rs_replica *self, const player_list *roster)
{
    rs_event event = event_of_list(RS_EVENT_ROSTER, roster);
    announce(&self->news, &event);
}

/* RS_ERR_ORDER if the message has no place at this point of a session. */
static rs_result take_message(rs_replica *self, const message *in, int64_t arrived_ns)
{
    switch (in->type) {
    case MSG_TIME_REPLY:
        contact_take_time(self->contact, &in->time, arrived_ns);
        return RS_OK;
    case MSG_MATCH:
    case MSG_PHASE:
    case MSG_PLAN:
    case MSG_NOTICE:
        return mirror_take(self->mirror, in);
    case MSG_ROSTER:
        take_roster(self, &in->list);
        return RS_OK;
    case MSG_STANDING:
        player_take_standing(self->player, &in->standing);
        return RS_OK;
    case MSG_RANKING:
        player_take_ranking(self->player, &in->list);
        return RS_OK;
    case MSG_ANSWER:
    case MSG_LIST:
    case MSG_ROOMS:
        requests_take(self->requests, in);
        return RS_OK;
    default:
        return in->type >= MSG_FIRST_OPTIONAL ? RS_OK : RS_ERR_ORDER;
    }
}

static rs_result take_packet(rs_replica *self, const void *bytes, size_t length, int64_t arrived_ns,
                             char reason[RS_TEXT_SIZE])
{
    message in;
    TRY(message_decode(&in, bytes, length, reason));
    if (in.type == MSG_REFUSAL) {
        contact_end(self->contact, in.outcome.result, in.outcome.text);
    } else if (in.type == MSG_GREETING) {
        take_greeting(self, &in);
    } else if (!contact_is_open(self->contact)) {
        return RS_OK; /* it was on its way, on the other channel, when the session ended */
    } else {
        rs_result result = take_message(self, &in, arrived_ns);
        TRY(result == RS_ERR_ORDER ? message_unexpected(&in, reason) : result);
    }
    contact_hear(self->contact);
    return RS_OK;
}

rs_result rs_replica_receive(rs_replica *replica, const void *bytes, size_t length,
                             int64_t arrived_ns)
{
    REQUIRE(replica && (bytes || length == 0), RS_ERR_NULL);
    REQUIRE(is_local_time(arrived_ns), RS_ERR_RANGE);
    replica->due_ns = replica->news.now_ns = max_i64(replica->news.now_ns, arrived_ns);
    char reason[RS_TEXT_SIZE];
    reason[0] = '\0';
    rs_result result = take_packet(replica, bytes, length, arrived_ns, reason);
    if (result != RS_OK) {
        contact_end(replica->contact, result, reason);
    }
    return result;
}

/* ---- What goes out ---- */

/* Which of the user's messages is to go next, and from when. A press waits for nothing. */
static int64_t next_for_user(const rs_replica *self, message_type *type)
{
    if (!contact_is_open(self->contact) || !mirror_has_match(self->mirror)) {
        *type = 0;
        return RS_NEVER;
    }
    *type = player_next_type(self->player, mirror_is_current(self->mirror));
    *type = *type ? *type : requests_next_type(self->requests);
    if (*type == MSG_BUZZ) {
        return 0;
    }
    return *type ? self->quiet_until_ns : RS_NEVER;
}

static bool next_message(rs_replica *self, message *out)
{
    signing_context context = contact_signing(self->contact);
    out->extended = context.extended;
    /* These carry or measure a time, so nothing slow may come between `now_ns` and their leaving.
     */
    if (contact_next_message(self->contact, player_name(self->player),
                             mirror_shows_this_server(self->mirror), out)) {
        if (out->type == MSG_HELLO) {
            out->extended &= requests_sign_hello(self->requests, context.challenge, &out->hello);
        }
        return true;
    }
    run_timers(self);
    if (self->news.now_ns < next_for_user(self, &out->type)) {
        return false;
    }
    if (out->type == MSG_BUZZ || out->type == MSG_READY) {
        player_write(self->player, out);
    } else {
        requests_write(self->requests, context, out);
    }
    bool is_page = out->type == MSG_LIST_REQUEST || out->type == MSG_ROOMS_REQUEST;
    self->quiet_until_ns = self->news.now_ns + (is_page ? PAGE_GAP_NS : REQUEST_GAP_NS);
    return true;
}

rs_result rs_replica_next_packet(rs_replica *replica, int64_t now_ns, rs_packet *packet)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(packet);
    TRY(set_time(replica, now_ns));
    message out;
    rs_packet whole;
    REQUIRE(next_message(replica, &out), RS_NONE);
    REQUIRE(message_encode(&out, replica->packet, &whole), RS_ERR_RANGE);
    STRUCT_GIVE(packet, &whole);
    return RS_OK;
}

int64_t rs_replica_deadline(const rs_replica *replica)
{
    if (!replica) {
        return RS_NEVER;
    }
    int64_t due_ns = min_i64(replica->due_ns, next_for_user(replica, &(message_type){0}));
    if (contact_is_open(replica->contact)) {
        due_ns = min_i64(due_ns, rs_clock_deadline(replica->clock));
    }
    return max_i64(due_ns, replica->news.now_ns);
}

/* ---- The user's calls ---- */

static rs_result press(rs_replica *self, int64_t pressed_ns, int64_t now_ns)
{
    REQUIRE(is_local_time(pressed_ns), RS_ERR_RANGE);
    REQUIRE(clock_is_shown(self->clock), RS_ERR_UNSYNCED);
    position then =
        timeline_at(mirror_timeline(self->mirror), clock_server_time(self->clock, pressed_ns));
    return player_press(self->player, &then, clock_bound(self->clock, pressed_ns), now_ns);
}

static rs_result ask(rs_replica *self, const rs_command *command, int64_t now_ns)
{
    const timeline *line = mirror_timeline(self->mirror);
    switch (command->type) {
    case RS_COMMAND_READY:
    case RS_COMMAND_UNREADY:
        return player_set_ready(self->player, command->type == RS_COMMAND_READY, line,
                                line ? clock_server_time(self->clock, now_ns) : 0);
    case RS_COMMAND_BUZZ:
        return press(self, command->value ? command->value : now_ns, now_ns);
    default:
        return requests_add(self->requests, command, now_ns);
    }
}

rs_result rs_replica_command(rs_replica *replica, const rs_command *command, int64_t now_ns)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(command);
    TRY(check_time(replica, now_ns));
    rs_command whole = {0};
    STRUCT_TAKE(&whole, command);
    TRY(ask(replica, &whole, now_ns));
    replica->due_ns = now_ns;
    return set_time(replica, now_ns);
}

static void read_countdown(const rs_replica *self, const rs_clock_reading *time, rs_reading *out)
{
    out->server_ns = time->server_ns;
    out->bound_ns = time->bound_ns;
    out->rtt_ns = time->rtt_ns;
    out->drift_ppm = time->drift_ppm;
    position now = timeline_at(mirror_timeline(self->mirror), out->server_ns);
    int64_t changes_ns =
        min_i64(reading_describe(out, &now), player_describe(self->player, &now, out));
    out->changes_ns = max_i64(clock_local_time(self->clock, changes_ns), out->local_ns + 1);
}

rs_result rs_replica_read(const rs_replica *replica, int64_t local_ns, rs_reading *reading)
{
    REQUIRE(replica, RS_ERR_NULL);
    REQUIRE_STRUCT(reading);
    rs_clock_reading time = {.size = sizeof time};
    TRY(rs_clock_read(replica->clock, local_ns, &time));
    /* A game reads every frame, so the struct is filled in place if it is of today's size. The
     * C library clears its 1.5 KB in a third of the time that a compiler's own code takes. */
    rs_reading spare;
    size_t size = reading->size;
    rs_reading *whole = memset(size == sizeof *reading ? reading : &spare, 0, size);
    whole->size = size;
    whole->status = status_at(replica, local_ns);
    whole->samples = time.samples;
    whole->samples_needed = time.samples_needed;
    whole->local_ns = local_ns;
    if (whole->status == RS_STATUS_SYNCED || whole->status == RS_STATUS_HOLDOVER) {
        read_countdown(replica, &time, whole);
    }
    if (whole != reading) {
        STRUCT_GIVE(reading, whole);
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
