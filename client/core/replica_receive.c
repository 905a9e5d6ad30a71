/* What comes in: the server's messages, checked for order and turned into knowledge. */
#include "client/core/replica.h"

#include "shared/checks.h"
#include "shared/hash.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

/* A screen that has been in the match waits for a seat. A newcomer is told, and gives up. */
static bool is_final(const rs_replica *self, rs_result result)
{
    return result == RS_ERR_VERSION || result == RS_ERR_ROOM ||
           (result == RS_ERR_FULL && !clock_is_shown(self->clock));
}

static void end_session(rs_replica *self, rs_result result, const char *reason)
{
    self->session.open = false;
    self->refused = is_final(self, result);
    rs_event event = {.type = self->refused ? RS_EVENT_REFUSED : RS_EVENT_DROPPED,
                      .result = result};
    utf8_append(event.text, sizeof event.text, reason);
    replica_emit(self, &event);
}

static void begin_session(rs_replica *self, challenge greeting)
{
    if (!self->hello.client_id) {
        self->hello.client_id =
            hash_number(hash_number(HASH_START, greeting.connection), (uint64_t)self->now_ns);
    }
    self->refused = false;
    self->shown.has_next_notice = false;
    self->session = (session){.open = true, .owes_hello = true, .challenge = greeting};
    clock_connect(self->clock, self->hello.client_id, greeting.epoch != self->known.epoch);
    self->known.epoch = greeting.epoch;
    self->known.has_plan &= clock_is_learnt(self->clock);
}

static void take_time_reply(rs_replica *self, const msg_time *time, int64_t arrived_ns)
{
    if (time->wants_echo) {
        self->session.owes_echo = true;
        self->session.echo_id = time->id;
    }
    clock_reply reply = {.id = time->id,
                         .received_ns = time->received_ns,
                         .sent_ns = time->sent_ns,
                         .interval_ns = time->interval_ns};
    if (clock_take(self->clock, &reply, arrived_ns)) {
        replica_emit(self,
                     &(rs_event){.type = RS_EVENT_SAMPLE, .sample = *clock_latest(self->clock)});
    }
}

static bool take_match(rs_replica *self, const schedule_head *head)
{
    if (self->session.has_match) {
        return false;
    }
    self->session.has_match = true;
    self->known.has_plan = false;
    self->known.match.head = *head;
    return true;
}

static bool take_phase(rs_replica *self, const phase *part)
{
    session *link = &self->session;
    if (!link->has_match || link->phases_heard == self->known.match.head.phase_count) {
        return false;
    }
    self->known.match.phases[link->phases_heard++] = *part;
    return true;
}

static bool take_plan(rs_replica *self, uint64_t epoch, const plan *course)
{
    session *link = &self->session;
    knowledge *known = &self->known;
    if (!link->has_match || link->phases_heard < known->match.head.phase_count ||
        epoch != known->epoch || !schedule_finish(&known->match)) {
        return false;
    }
    if (course->revision > link->revision) {
        link->revision = course->revision;
        known->course = *course;
        known->has_plan = known->new_plan = true;
    }
    return true;
}

static void take_notice(rs_replica *self, const notice *next)
{
    /* One that is overtaken within its lead is shown early rather than never. */
    if (clock_is_shown(self->clock)) {
        replica_show_notice(self);
    }
    self->shown.next_notice = *next;
    self->shown.has_next_notice = true;
}

static void report_list(rs_replica *self, rs_event_type type, const player_list *list)
{
    rs_event event = {.type = type,
                      .run = list->run,
                      .round = list->round,
                      .screens = list->screens,
                      .player_total = list->player_total,
                      .ready_total = list->ready_total,
                      .cursor = list->cursor,
                      .count = list->count};
    memcpy(event.players, list->players, sizeof event.players);
    replica_emit(self, &event);
}

/* Each connection is sent the ranking again. Its length cannot tell if it is news: a server that
 * died before saving it ranks the same presses anew. */
static void take_ranking(rs_replica *self, const player_list *list)
{
    uint64_t hash = hash_number(hash_number(HASH_START, list->run), list->round);
    for (const rs_player *press = list->players; press < list->players + list->count; press++) {
        hash = hash_number(hash_text(hash, press->name), (uint64_t)press->server_ns);
    }
    if (hash != self->ranking_hash) {
        self->ranking_hash = hash;
        report_list(self, RS_EVENT_RESULT, list);
    }
}

/* False if the message has no place at this point of a session. */
static bool take_message(rs_replica *self, const message *in, int64_t arrived_ns)
{
    switch (in->type) {
    case MSG_TIME_REPLY:
        take_time_reply(self, &in->time, arrived_ns);
        return true;
    case MSG_MATCH:
        return take_match(self, &in->match);
    case MSG_PHASE:
        return take_phase(self, &in->phase);
    case MSG_PLAN:
        return take_plan(self, in->snapshot.epoch, &in->snapshot.plan);
    case MSG_NOTICE:
        take_notice(self, &in->notice);
        return true;
    case MSG_ROSTER:
        report_list(self, RS_EVENT_ROSTER, &in->list);
        return true;
    case MSG_LIST:
        self->asked.wants_page &= !self->session.told_page;
        report_list(self, RS_EVENT_LIST, &in->list);
        return true;
    case MSG_RANKING:
        take_ranking(self, &in->list);
        return true;
    case MSG_ANSWER:
        requests_answered(self, &in->outcome);
        return true;
    default:
        return in->type >= MSG_FIRST_OPTIONAL;
    }
}

static rs_result take_packet(rs_replica *self, const void *bytes, size_t length, int64_t arrived_ns,
                             char reason[RS_TEXT_SIZE])
{
    message in;
    TRY(message_decode(&in, bytes, length, reason));
    if (in.type == MSG_REFUSAL) {
        end_session(self, in.outcome.result, in.outcome.text);
    } else if (in.type == MSG_GREETING) {
        begin_session(self, in.greeting);
    } else if (!self->session.open) {
        return RS_OK; /* it was on its way, on the other channel, when the session ended */
    } else if (!take_message(self, &in, arrived_ns)) {
        return message_unexpected(&in, reason);
    }
    self->heard_ns = self->now_ns;
    return RS_OK;
}

rs_result rs_replica_receive(rs_replica *replica, const void *bytes, size_t length,
                             int64_t arrived_ns)
{
    REQUIRE(replica && (bytes || length == 0), RS_ERR_NULL);
    REQUIRE(is_local_time(arrived_ns), RS_ERR_RANGE);
    replica->now_ns = max_i64(replica->now_ns, arrived_ns);
    replica->due_ns = replica->now_ns;

    char reason[RS_TEXT_SIZE];
    rs_result result = take_packet(replica, bytes, length, arrived_ns, reason);
    if (result != RS_OK) {
        end_session(replica, result, reason);
    }
    return result;
}
