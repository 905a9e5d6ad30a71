/* What goes out: time replies first, then refusals, then whatever each peer is owed. */
#include "server/core/authority.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

/* The rate limit keeps each peer's share of the replies below this. */
#define REPLIES_PER_PEER 128

/* One page of the list looks at no more peers than this, however few are in the room. */
#define PEERS_PER_PAGE 4096

typedef struct {
    peer *to;
    uint64_t connection;
    msg_outcome outcome;
} refusal;

void outbox_init(rs_authority *self)
{
    size_t peers = self->config.max_peers;
    self->replies = queue_make(sizeof(time_reply), REPLIES_PER_PEER * peers);
    self->refusals = queue_make(sizeof(refusal), 2 * peers);
    TAILQ_INIT(&self->outbox);
}

void outbox_owe(rs_authority *self, peer *to, unsigned debts)
{
    if (!to->debts) {
        TAILQ_INSERT_TAIL(&self->outbox, to, in_outbox);
    }
    to->debts |= debts;
}

static void settle(rs_authority *self, peer *to, unsigned debts)
{
    if (to->debts && !(to->debts & ~debts)) {
        TAILQ_REMOVE(&self->outbox, to, in_outbox);
    }
    to->debts &= ~debts;
}

void outbox_forget(rs_authority *self, peer *who)
{
    settle(self, who, who->debts);
}

void outbox_broadcast(rs_authority *self, room *place, debt owed)
{
    for (peer *to = TAILQ_FIRST(&place->members); to; to = TAILQ_NEXT(to, in_room)) {
        outbox_owe(self, to, owed);
    }
}

void outbox_refuse(rs_authority *self, peer *to, rs_result result, const char *reason)
{
    refusal last_word = {.to = to, .connection = to->connection, .outcome.result = result};
    utf8_append(last_word.outcome.text, sizeof last_word.outcome.text, reason);
    to->stage = queue_push(&self->refusals, &last_word) ? PEER_REFUSED : PEER_ABSENT;
}

bool outbox_is_empty(const rs_authority *self)
{
    return self->replies.count == 0 && self->refusals.count == 0 && TAILQ_EMPTY(&self->outbox);
}

static peer *next_time_reply(rs_authority *self, message *out)
{
    time_reply reply;
    while (queue_pop(&self->replies, &reply)) {
        peer *to = reply.to;
        if (to->connection == reply.connection &&
            (to->stage == PEER_GREETED || to->stage == PEER_JOINED)) {
            out->type = MSG_TIME_REPLY;
            out->time = (msg_time){.id = reply.id,
                                   .received_ns = reply.received_ns,
                                   .sent_ns = self->now_ns,
                                   .interval_ns = authority_sample_interval(self),
                                   .wants_echo = delay_ask(&to->delay, reply.id, self->now_ns)};
            return to;
        }
    }
    return NULL;
}

static peer *next_refusal(rs_authority *self, message *out)
{
    refusal last_word;
    while (queue_pop(&self->refusals, &last_word)) {
        peer *to = last_word.to;
        if (to->connection == last_word.connection && to->stage == PEER_REFUSED) {
            to->stage = PEER_ABSENT;
            out->type = MSG_REFUSAL;
            out->outcome = last_word.outcome;
            return to;
        }
    }
    return NULL;
}

static void write_answer(const rs_authority *self, const peer *to, msg_outcome *out)
{
    *out = (msg_outcome){.sequence = to->answer_sequence, .result = to->answer};
    if (to->answer != RS_OK) {
        utf8_append(out->text, sizeof out->text,
                    to->answer == RS_ERR_SAVE ? self->save.failure : rs_strerror(to->answer));
    }
}

static void write_page(const rs_authority *self, const peer *to, player_list *out)
{
    *out = (player_list){.screens = to->room->roster.screens};
    int64_t end = min_i64((int64_t)to->list_cursor + PEERS_PER_PAGE, self->config.max_peers);
    uint32_t next = to->list_cursor;
    for (; next < end && out->count < RS_MAX_LISTED; next++) {
        const peer *who = &self->peers[next];
        if (who->stage == PEER_JOINED && who->room == to->room && who->role != RS_ROLE_CONTROLLER) {
            rs_player *entry = &out->players[out->count++];
            memcpy(entry->name, who->name, sizeof entry->name);
            entry->rtt_ns = delay_round_trip(&who->delay);
            entry->bound_ns = who->bound_ns;
            entry->ready = who->ready;
        }
    }
    out->cursor = next < self->config.max_peers ? next : 0;
}

/* Returns the message's type, or 0 if there turns out to be nothing to say. */
static message_type write_debt(const rs_authority *self, peer *to, debt owed, message *out)
{
    const room *place = to->room;
    switch (owed) {
    case OWE_GREETING:
        out->greeting = (challenge){self->config.epoch, to->connection};
        return MSG_GREETING;
    case OWE_MATCH:
        out->match = place->match.head;
        return MSG_MATCH;
    case OWE_PHASES:
        out->phase = place->match.phases[to->phases_sent++];
        return MSG_PHASE;
    case OWE_PLAN:
        out->snapshot.epoch = self->config.epoch;
        out->snapshot.plan = place->record.course;
        return MSG_PLAN;
    case OWE_NOTICE:
        out->notice = place->record.notice;
        return MSG_NOTICE;
    case OWE_ANSWER:
        write_answer(self, to, &out->outcome);
        return MSG_ANSWER;
    case OWE_RANKING: {
        const ballot *latest = room_ranking(place, self->now_ns);
        out->list = latest ? latest->ranking : (player_list){0};
        return latest ? MSG_RANKING : 0;
    }
    case OWE_ROSTER:
        out->list = place->roster;
        return MSG_ROSTER;
    case OWE_LIST:
        write_page(self, to, &out->list);
        return MSG_LIST;
    }
    return 0;
}

static peer *next_debt(rs_authority *self, message *out)
{
    while (!TAILQ_EMPTY(&self->outbox)) {
        peer *to = TAILQ_FIRST(&self->outbox);
        debt first = to->debts & -to->debts;
        out->type = write_debt(self, to, first, out);
        if (first != OWE_PHASES || to->phases_sent == to->room->match.head.phase_count) {
            settle(self, to, first);
        }
        if (out->type) {
            return to;
        }
    }
    return NULL;
}

bool outbox_next(rs_authority *self, rs_packet *packet)
{
    message out;
    out.versions = OUR_VERSIONS;
    for (;;) {
        peer *to = next_time_reply(self, &out);
        to = to ? to : next_refusal(self, &out);
        to = to ? to : next_debt(self, &out);
        if (!to) {
            return false;
        }
        if (message_encode(&out, self->packet, packet)) {
            packet->peer = authority_peer_number(self, to);
            packet->close = out.type == MSG_REFUSAL;
            return true;
        }
    }
}
