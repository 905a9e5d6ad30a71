#include "shared/protocol.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

#define MAGIC              UINT32_C(0x5253594e) /* "RSYN" */
#define CRITICAL_EXTENSION 0x80
#define UNKNOWN_SPAN       UINT32_MAX

static void wire_u32(wire *w, uint32_t *value)
{
    wire_uint(w, value, 4, UINT32_MAX);
}

void wire_server_time(wire *w, int64_t *time_ns)
{
    wire_i64(w, time_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
}

/* A bound or a round trip, in microseconds, rounded up. */
static void wire_span(wire *w, int64_t *span_ns)
{
    uint32_t span_us = UNKNOWN_SPAN;
    if (*span_ns >= 0) {
        span_us =
            (uint32_t)min_i64((*span_ns - 1) / RS_MICROSECOND + (*span_ns > 0), UNKNOWN_SPAN - 1);
    }
    wire_u32(w, &span_us);
    if (w->reading) {
        *span_ns = span_us == UNKNOWN_SPAN ? UNKNOWN_BOUND : span_us * RS_MICROSECOND;
    }
}

static bool is_supported(version_range versions)
{
    return versions.oldest <= PROTOCOL_VERSION && PROTOCOL_VERSION <= versions.newest;
}

/* Frozen for all versions, so that any two releases can tell each other that they differ. */
static void wire_versions(wire *w, version_range *versions)
{
    uint32_t magic = MAGIC;
    wire_u32(w, &magic);
    wire_require(w, magic == MAGIC, "it is not roundsync's");
    wire_uint(w, &versions->oldest, 2, UINT16_MAX);
    wire_uint(w, &versions->newest, 2, UINT16_MAX);
}

static void wire_outcome(wire *w, msg_outcome *outcome)
{
    outcome->result = -wire_byte(w, (uint32_t)-outcome->result, UINT8_MAX);
    wire_text(w, outcome->text, sizeof outcome->text);
}

static void greeting_layout(wire *w, message *m)
{
    wire_u64(w, &m->greeting.epoch);
    wire_u64(w, &m->greeting.connection);
}

static void hello_layout(wire *w, message *m)
{
    wire_u64(w, &m->hello.client_id);
    wire_u64(w, &m->hello.last_epoch);
    WIRE_ENUM(w, m->hello.role, RS_ROLE_CONTROLLER);
    wire_text(w, m->hello.room, sizeof m->hello.room);
    wire_text(w, m->hello.name, sizeof m->hello.name);
}

static void refusal_layout(wire *w, message *m)
{
    wire_outcome(w, &m->outcome);
}

static void time_request_layout(wire *w, message *m)
{
    wire_u32(w, &m->time.id);
    wire_span(w, &m->time.bound_ns);
}

static void time_reply_layout(wire *w, message *m)
{
    uint32_t interval_ms = (uint32_t)(m->time.interval_ns / RS_MILLISECOND);
    wire_u32(w, &m->time.id);
    wire_server_time(w, &m->time.received_ns);
    wire_server_time(w, &m->time.sent_ns);
    wire_uint(w, &interval_ms, 2, MAX_SAMPLE_INTERVAL_NS / RS_MILLISECOND);
    wire_bool(w, &m->time.wants_echo);
    m->time.interval_ns = interval_ms * RS_MILLISECOND;
}

static void echo_layout(wire *w, message *m)
{
    wire_u32(w, &m->time.id);
}

static void match_layout(wire *w, message *m)
{
    wire_text(w, m->match.room, sizeof m->match.room);
    wire_text(w, m->match.title, sizeof m->match.title);
    wire_uint(w, &m->match.rounds, 4, RS_MAX_ROUNDS);
    WIRE_ENUM(w, m->match.start, RS_START_AT);
    wire_u32(w, &m->match.min_players);
    wire_uint(w, &m->match.phase_count, 1, RS_MAX_PHASES);
}

static void phase_layout(wire *w, message *m)
{
    phase *part = &m->phase;
    uint32_t warnings = 0;
    while (warnings < RS_MAX_WARNINGS && part->warn_ns[warnings]) {
        warnings++;
    }
    wire_text(w, part->name, sizeof part->name);
    wire_text(w, part->label, sizeof part->label);
    wire_i64(w, &part->length_ns, RS_MILLISECOND, RS_MAX_LENGTH);
    WIRE_ENUM(w, part->end, RS_END_OVERTIME);
    wire_bool(w, &part->once);
    wire_bool(w, &part->between);
    wire_bool(w, &part->buzzer);
    wire_uint(w, &warnings, 1, RS_MAX_WARNINGS);
    for (uint32_t i = 0; i < warnings && !w->fault; i++) {
        wire_i64(w, &part->warn_ns[i], 1, i ? part->warn_ns[i - 1] - 1 : RS_MAX_LENGTH);
    }
}

static void wire_anchor(wire *w, anchor *point, int64_t earliest_ns)
{
    wire_i64(w, &point->at_ns, earliest_ns, MAX_SERVER_NS);
    wire_u64(w, &point->run);
    wire_i64(w, &point->step, STEP_BEFORE_START, MAX_STEP);
    wire_server_time(w, &point->remaining_ns);
    wire_i64(w, &point->length_ns, 0, MAX_SERVER_NS);
    wire_server_time(w, &point->began_ns);
    wire_u32(w, &point->rewinds);
    WIRE_ENUM(w, point->motion, MOTION_PAUSED);
}

void wire_plan(wire *w, plan *course)
{
    wire_u64(w, &course->revision);
    wire_uint(w, &course->count, 1, MAX_ANCHORS);
    wire_require(w, course->count > 0, "a plan has no anchor");
    for (uint32_t i = 0; i < course->count; i++) {
        wire_anchor(w, &course->anchors[i], i ? course->anchors[i - 1].at_ns : -MAX_SERVER_NS);
    }
}

static void plan_layout(wire *w, message *m)
{
    wire_u64(w, &m->snapshot.epoch);
    wire_plan(w, &m->snapshot.plan);
}

void wire_notice(wire *w, notice *shown)
{
    wire_server_time(w, &shown->at_ns);
    wire_text(w, shown->text, sizeof shown->text);
}

static void notice_layout(wire *w, message *m)
{
    wire_notice(w, &m->notice);
}

static void wire_players(wire *w, player_list *list, void (*details)(wire *, rs_player *))
{
    wire_uint(w, &list->count, 1, RS_MAX_LISTED);
    for (uint32_t i = 0; i < list->count; i++) {
        wire_text(w, list->players[i].name, sizeof list->players[i].name);
        details(w, &list->players[i]);
    }
}

static void roster_details(wire *w, rs_player *player)
{
    wire_bool(w, &player->ready);
}

static void roster_layout(wire *w, message *m)
{
    wire_u32(w, &m->list.screens);
    wire_u32(w, &m->list.player_total);
    wire_u32(w, &m->list.ready_total);
    wire_players(w, &m->list, roster_details);
}

static void ranking_details(wire *w, rs_player *player)
{
    wire_server_time(w, &player->server_ns);
    wire_span(w, &player->bound_ns);
    wire_bool(w, &player->tie);
}

void wire_ranking(wire *w, player_list *ranking)
{
    wire_u64(w, &ranking->run);
    wire_u32(w, &ranking->round);
    wire_players(w, ranking, ranking_details);
}

static void ranking_layout(wire *w, message *m)
{
    wire_ranking(w, &m->list);
}

static void ready_layout(wire *w, message *m)
{
    wire_bool(w, &m->ready);
}

static void buzz_layout(wire *w, message *m)
{
    wire_u64(w, &m->buzz.run);
    wire_u32(w, &m->buzz.round);
    wire_server_time(w, &m->buzz.at_ns);
    wire_span(w, &m->buzz.bound_ns);
}

void wire_signed_part(wire *w, msg_command *command)
{
    wire_u64(w, &command->sequence);
    WIRE_ENUM(w, command->type, UINT8_MAX);
    wire_i64(w, &command->value, -RS_MAX_LENGTH, RS_MAX_LENGTH);
    wire_text(w, command->text, sizeof command->text);
}

static void command_layout(wire *w, message *m)
{
    wire_signed_part(w, &m->command);
    wire_bytes(w, m->command.signature, sizeof m->command.signature);
}

static void answer_layout(wire *w, message *m)
{
    wire_u64(w, &m->outcome.sequence);
    wire_outcome(w, &m->outcome);
}

static void list_request_layout(wire *w, message *m)
{
    wire_u32(w, &m->cursor);
}

static void list_details(wire *w, rs_player *player)
{
    wire_span(w, &player->rtt_ns);
    wire_span(w, &player->bound_ns);
    wire_bool(w, &player->ready);
}

static void list_layout(wire *w, message *m)
{
    wire_u32(w, &m->list.screens);
    wire_u32(w, &m->list.cursor);
    wire_players(w, &m->list, list_details);
}

/* Time has a channel to itself, so that a lost snapshot never holds up a sample. */
static const struct {
    void (*layout)(wire *, message *);
    uint8_t channel;
} KINDS[] = {
    [MSG_GREETING] = {greeting_layout, RS_CHANNEL_CONTROL},
    [MSG_HELLO] = {hello_layout, RS_CHANNEL_CONTROL},
    [MSG_REFUSAL] = {refusal_layout, RS_CHANNEL_CONTROL},
    [MSG_TIME_REQUEST] = {time_request_layout, RS_CHANNEL_TIME},
    [MSG_TIME_REPLY] = {time_reply_layout, RS_CHANNEL_TIME},
    [MSG_ECHO] = {echo_layout, RS_CHANNEL_TIME},
    [MSG_MATCH] = {match_layout, RS_CHANNEL_CONTROL},
    [MSG_PHASE] = {phase_layout, RS_CHANNEL_CONTROL},
    [MSG_PLAN] = {plan_layout, RS_CHANNEL_CONTROL},
    [MSG_NOTICE] = {notice_layout, RS_CHANNEL_CONTROL},
    [MSG_ROSTER] = {roster_layout, RS_CHANNEL_CONTROL},
    [MSG_RANKING] = {ranking_layout, RS_CHANNEL_CONTROL},
    [MSG_READY] = {ready_layout, RS_CHANNEL_CONTROL},
    [MSG_BUZZ] = {buzz_layout, RS_CHANNEL_CONTROL},
    [MSG_COMMAND] = {command_layout, RS_CHANNEL_CONTROL},
    [MSG_ANSWER] = {answer_layout, RS_CHANNEL_CONTROL},
    [MSG_LIST_REQUEST] = {list_request_layout, RS_CHANNEL_CONTROL},
    [MSG_LIST] = {list_layout, RS_CHANNEL_CONTROL},
};

static bool is_known(message_type type)
{
    return type >= MSG_GREETING && type < sizeof KINDS / sizeof KINDS[0];
}

static void wire_head(wire *w, message *m)
{
    WIRE_ENUM(w, m->type, UINT8_MAX);
    if (m->type >= MSG_GREETING && m->type <= MSG_REFUSAL) {
        wire_versions(w, &m->versions);
    }
}

bool message_encode(message *self, uint8_t buffer[RS_MAX_PACKET], rs_packet *packet)
{
    wire w = wire_writer(buffer, RS_MAX_PACKET);
    wire_head(&w, self);
    KINDS[self->type].layout(&w, self);
    *packet = (rs_packet){.size = sizeof *packet,
                          .channel = KINDS[self->type].channel,
                          .bytes = buffer,
                          .length = w.fault ? 0 : w.used};
    return !w.fault;
}

/* Version 1 defines no extension, so every one is unknown. */
static void skip_extensions(wire *w)
{
    while (w->used < w->size && !w->fault) {
        uint32_t length = 0;
        uint8_t tag = wire_byte(w, 0, UINT8_MAX);
        wire_uint(w, &length, 2, UINT16_MAX);
        wire_skip(w, length);
        wire_require(w, !(tag & CRITICAL_EXTENSION), "it has an unknown critical extension");
    }
}

static rs_result explain(char reason[RS_TEXT_SIZE], rs_result result, const char *cause)
{
    utf8_copy(reason, RS_TEXT_SIZE, rs_strerror(result));
    utf8_append(reason, RS_TEXT_SIZE, ": ");
    utf8_append(reason, RS_TEXT_SIZE, cause);
    return result;
}

static rs_result explain_versions(const message *self, char reason[RS_TEXT_SIZE])
{
    bool from_client = self->type == MSG_HELLO;
    explain(reason, RS_ERR_VERSION, from_client ? "the client speaks " : "the server speaks ");
    utf8_append_number(reason, RS_TEXT_SIZE, self->versions.oldest, 1);
    utf8_append(reason, RS_TEXT_SIZE, " to ");
    utf8_append_number(reason, RS_TEXT_SIZE, self->versions.newest, 1);
    utf8_append(reason, RS_TEXT_SIZE, from_client ? ", and the server " : ", and the client ");
    utf8_append_number(reason, RS_TEXT_SIZE, PROTOCOL_VERSION, 1);
    return RS_ERR_VERSION;
}

rs_result message_decode(message *self, const void *bytes, size_t length, char reason[RS_TEXT_SIZE])
{
    memset(self, 0, sizeof *self);
    wire w = wire_reader(bytes, length);
    wire_require(&w, length <= RS_MAX_PACKET, "it is too long");
    wire_head(&w, self);
    bool opens = self->type == MSG_GREETING || self->type == MSG_HELLO;
    if (!w.fault && opens && !is_supported(self->versions)) {
        return explain_versions(self, reason);
    }
    if (is_known(self->type)) {
        KINDS[self->type].layout(&w, self);
        skip_extensions(&w);
    } else {
        wire_require(&w, self->type >= MSG_FIRST_OPTIONAL, "its type is unknown");
    }
    return w.fault ? explain(reason, RS_ERR_MALFORMED, w.fault) : RS_OK;
}

rs_result message_unexpected(const message *self, char reason[RS_TEXT_SIZE])
{
    explain(reason, RS_ERR_MALFORMED, "unexpected message of type ");
    utf8_append_number(reason, RS_TEXT_SIZE, self->type, 1);
    return RS_ERR_MALFORMED;
}

uint64_t message_time_key(const void *bytes, size_t length)
{
    wire w = wire_reader(bytes, length);
    uint32_t id = 0;
    message_type type = wire_byte(&w, 0, UINT8_MAX);
    wire_u32(&w, &id);
    bool is_time = !w.fault && is_known(type) && KINDS[type].channel == RS_CHANNEL_TIME;
    return is_time ? (uint64_t)type << 32 | id : 0;
}
