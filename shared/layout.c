#include "shared/layout.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#define UNKNOWN_SPAN UINT32_MAX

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

static void wire_result(wire *w, rs_result *result)
{
    *result = -wire_byte(w, (uint32_t) - *result, UINT8_MAX);
}

static void wire_outcome(wire *w, msg_outcome *outcome)
{
    wire_result(w, &outcome->result);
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

static void hello_extension(wire *w, message *m)
{
    wire_bytes(w, m->hello.signature, sizeof m->hello.signature);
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

static void time_reply_extension(wire *w, message *m)
{
    wire_i64(w, &m->time.resolution_ns, 0, RS_MAX_RESOLUTION);
}

static void echo_layout(wire *w, message *m)
{
    wire_u32(w, &m->time.id);
}

/* Version 1 has room for half a title. The whole of it follows in the extension. */
static void wire_cut_title(wire *w, char title[RS_TITLE_SIZE])
{
    char cut[RS_LABEL_SIZE] = "";
    utf8_append(cut, sizeof cut, title);
    wire_text(w, w->reading ? title : cut, sizeof cut);
}

static void head_fields(wire *w, schedule_head *head)
{
    wire_text(w, head->room, sizeof head->room);
    wire_cut_title(w, head->title);
    wire_uint(w, &head->rounds, 4, RS_MAX_ROUNDS);
    WIRE_ENUM(w, head->start, RS_START_AT);
    wire_u32(w, &head->min_players);
    wire_uint(w, &head->phase_count, 1, RS_MAX_PHASES);
}

static void match_layout(wire *w, message *m)
{
    head_fields(w, &m->match);
}

static void match_extension(wire *w, message *m)
{
    wire_text(w, m->match.title, sizeof m->match.title);
}

void wire_schedule_head(wire *w, schedule_head *head)
{
    head_fields(w, head);
    wire_text(w, head->title, sizeof head->title);
}

static void phase_fields(wire *w, phase *part)
{
    uint32_t warnings = 0;
    while (warnings < RS_MAX_WARNINGS && part->warn_ns[warnings]) {
        warnings++;
    }
    wire_text(w, part->name, sizeof part->name);
    wire_cut_title(w, part->label);
    wire_i64(w, &part->length_ns, RS_MILLISECOND, RS_MAX_LENGTH);
    WIRE_ENUM(w, part->end, RS_END_OVERTIME);
    wire_bool(w, &part->once);
    wire_bool(w, &part->between);
    wire_bool(w, &part->buzzer);
    wire_uint(w, &warnings, 1, RS_MAX_WARNINGS);
    for (uint32_t i = 0; i < warnings && !(w->reading && w->fault); i++) {
        wire_i64(w, &part->warn_ns[i], 1, i ? part->warn_ns[i - 1] - 1 : RS_MAX_LENGTH);
    }
}

static void more_phase_fields(wire *w, phase *part)
{
    wire_text(w, part->label, sizeof part->label);
    wire_i64(w, &part->lockout_ns, 0, RS_MAX_LENGTH);
    wire_u32(w, &part->colour);
    wire_bool(w, &part->counts_up);
    wire_bool(w, &part->press_stops);
}

static void phase_layout(wire *w, message *m)
{
    phase_fields(w, &m->phase);
}

static void phase_extension(wire *w, message *m)
{
    more_phase_fields(w, &m->phase);
}

void wire_phase(wire *w, phase *part)
{
    phase_fields(w, part);
    more_phase_fields(w, part);
}

static void anchor_fields(wire *w, anchor *point, int64_t earliest_ns)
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

static void more_anchor_fields(wire *w, anchor *point)
{
    wire_i64(w, &point->planned_ns, 0, MAX_SERVER_NS);
    wire_u32(w, &point->opening);
    wire_i64(w, &point->resumes_ns, 0, MAX_SERVER_NS);
    wire_require(w,
                 !point->resumes_ns ||
                     (point->motion == MOTION_PAUSED && point->resumes_ns >= point->at_ns),
                 "a time-out is out of place");
}

void wire_anchor(wire *w, anchor *point)
{
    anchor_fields(w, point, -MAX_SERVER_NS);
    more_anchor_fields(w, point);
}

static void more_plan_fields(wire *w, plan *points)
{
    WIRE_ENUM(w, points->undo, UINT8_MAX);
    for (uint32_t i = 0; i < points->count; i++) {
        more_anchor_fields(w, &points->anchors[i]);
    }
}

void wire_plan(wire *w, plan *points, bool extended)
{
    wire_u64(w, &points->revision);
    wire_uint(w, &points->count, 1, MAX_ANCHORS);
    wire_require(w, points->count > 0, "a plan has no anchor");
    for (uint32_t i = 0; i < points->count; i++) {
        anchor_fields(w, &points->anchors[i], i ? points->anchors[i - 1].at_ns : -MAX_SERVER_NS);
    }
    if (extended) {
        more_plan_fields(w, points);
    }
}

static void plan_layout(wire *w, message *m)
{
    wire_u64(w, &m->epoch);
    wire_plan(w, &m->plan, false);
}

static void plan_extension(wire *w, message *m)
{
    more_plan_fields(w, &m->plan);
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
        if (details) {
            details(w, &list->players[i]);
        }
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

/* A bit for each press: a byte each would not fit in the packet. */
static void more_ranking_fields(wire *w, player_list *ranking)
{
    uint32_t late = 0;
    for (uint32_t i = 0; i < ranking->count; i++) {
        late |= (uint32_t)ranking->late[i] << i;
    }
    wire_u32(w, &ranking->race.opening);
    wire_uint(w, &late, 2, UINT16_MAX);
    for (uint32_t i = 0; i < ranking->count; i++) {
        ranking->late[i] = late >> i & 1;
    }
}

void wire_ranking(wire *w, player_list *ranking, bool extended)
{
    wire_u64(w, &ranking->race.run);
    wire_u32(w, &ranking->race.round);
    wire_players(w, ranking, ranking_details);
    if (extended) {
        more_ranking_fields(w, ranking);
    }
}

static void ranking_layout(wire *w, message *m)
{
    wire_ranking(w, &m->list, false);
}

static void ranking_extension(wire *w, message *m)
{
    more_ranking_fields(w, &m->list);
}

static void ready_layout(wire *w, message *m)
{
    wire_bool(w, &m->ready);
}

static void buzz_layout(wire *w, message *m)
{
    wire_u64(w, &m->buzz.race.run);
    wire_u32(w, &m->buzz.race.round);
    wire_server_time(w, &m->buzz.at_ns);
    wire_span(w, &m->buzz.bound_ns);
}

static void buzz_extension(wire *w, message *m)
{
    wire_u32(w, &m->buzz.race.opening);
}

static void more_command_fields(wire *w, msg_command *command)
{
    WIRE_ENUM(w, command->seen, SEEN_ON_JOINING);
    wire_server_time(w, &command->began_ns);
    wire_bool(w, &command->all_rooms);
}

void wire_signed_part(wire *w, msg_command *command, bool extended)
{
    wire_u64(w, &command->sequence);
    WIRE_ENUM(w, command->type, UINT8_MAX);
    wire_i64(w, &command->value, -RS_MAX_LENGTH, RS_MAX_LENGTH);
    wire_text(w, command->text, sizeof command->text);
    if (extended) {
        more_command_fields(w, command);
    }
}

static void command_layout(wire *w, message *m)
{
    wire_signed_part(w, &m->command, false);
    wire_bytes(w, m->command.signature, sizeof m->command.signature);
}

static void command_extension(wire *w, message *m)
{
    more_command_fields(w, &m->command);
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

static void wire_race(wire *w, race *which)
{
    wire_u64(w, &which->run);
    wire_u32(w, &which->round);
    wire_u32(w, &which->opening);
}

static void standing_layout(wire *w, message *m)
{
    msg_standing *own = &m->standing;
    wire_text(w, own->name, sizeof own->name);
    wire_uint(w, &own->web_port, 2, UINT16_MAX);
    wire_bool(w, &own->web_local);
    wire_race(w, &own->race);
    wire_server_time(w, &own->buzzed_ns);
    wire_bool(w, &own->pressed);
    wire_bool(w, &own->barred);
    wire_race(w, &own->answered);
    wire_result(w, &own->answer);
    wire_i64(w, &own->doubt_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
}

static void rooms_request_layout(wire *w, message *m)
{
    wire_text(w, m->after_room, sizeof m->after_room);
}

static void rooms_layout(wire *w, message *m)
{
    wire_uint(w, &m->list.cursor, 1, 1);
    wire_players(w, &m->list, NULL);
}

/* Time has a channel to itself, so that a lost plan never holds up a sample. */
const layout *layout_of(message_type type)
{
    static const layout LAYOUTS[] = {
        [MSG_GREETING] = {RS_CHANNEL_CONTROL, greeting_layout, NULL},
        [MSG_HELLO] = {RS_CHANNEL_CONTROL, hello_layout, hello_extension},
        [MSG_REFUSAL] = {RS_CHANNEL_CONTROL, refusal_layout, NULL},
        [MSG_TIME_REQUEST] = {RS_CHANNEL_TIME, time_request_layout, NULL},
        [MSG_TIME_REPLY] = {RS_CHANNEL_TIME, time_reply_layout, time_reply_extension},
        [MSG_ECHO] = {RS_CHANNEL_TIME, echo_layout, NULL},
        [MSG_MATCH] = {RS_CHANNEL_CONTROL, match_layout, match_extension},
        [MSG_PHASE] = {RS_CHANNEL_CONTROL, phase_layout, phase_extension},
        [MSG_PLAN] = {RS_CHANNEL_CONTROL, plan_layout, plan_extension},
        [MSG_NOTICE] = {RS_CHANNEL_CONTROL, notice_layout, NULL},
        [MSG_ROSTER] = {RS_CHANNEL_CONTROL, roster_layout, NULL},
        [MSG_RANKING] = {RS_CHANNEL_CONTROL, ranking_layout, ranking_extension},
        [MSG_READY] = {RS_CHANNEL_CONTROL, ready_layout, NULL},
        [MSG_BUZZ] = {RS_CHANNEL_CONTROL, buzz_layout, buzz_extension},
        [MSG_COMMAND] = {RS_CHANNEL_CONTROL, command_layout, command_extension},
        [MSG_ANSWER] = {RS_CHANNEL_CONTROL, answer_layout, NULL},
        [MSG_LIST_REQUEST] = {RS_CHANNEL_CONTROL, list_request_layout, NULL},
        [MSG_LIST] = {RS_CHANNEL_CONTROL, list_layout, NULL},
        [MSG_STANDING] = {RS_CHANNEL_CONTROL, standing_layout, NULL},
        [MSG_ROOMS_REQUEST] = {RS_CHANNEL_CONTROL, rooms_request_layout, NULL},
        [MSG_ROOMS] = {RS_CHANNEL_CONTROL, rooms_layout, NULL},
    };
    return type >= MSG_GREETING && type < sizeof LAYOUTS / sizeof LAYOUTS[0] ? &LAYOUTS[type]
                                                                             : NULL;
}
