#include "tests/support/extreme.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

int64_t extreme_between(rng *random, int64_t least, int64_t most)
{
    const int64_t choices[] = {least, least + 1, -1, 0, 1, RS_SECOND, most - 1, most};
    return clamp_i64(choices[rng_between(random, 0, 7)], least, most);
}

static uint32_t any_count(rng *random, uint32_t most)
{
    return (uint32_t)extreme_between(random, 0, most);
}

static int64_t any_time(rng *random)
{
    return extreme_between(random, -MAX_SERVER_NS, MAX_SERVER_NS);
}

static bool any_flag(rng *random)
{
    return rng_chance(random, 0.5);
}

static void any_text(rng *random, char *text, size_t size)
{
    static const char *const PIECES[] = {"a", "%s%n", "\x1b[2J", "\"\\\n", "決勝", "\u0301"};
    const char *piece = PIECES[rng_between(random, 0, 5)];
    for (uint32_t left = any_count(random, (uint32_t)size); left > 0; left--) {
        utf8_append(text, size, piece);
    }
}

static void fill_match(schedule_head *head, rng *random)
{
    any_text(random, head->room, sizeof head->room);
    any_text(random, head->title, sizeof head->title);
    head->rounds = any_count(random, RS_MAX_ROUNDS);
    head->start = (rs_start)rng_between(random, RS_START_NOW, RS_START_AT);
    head->min_players = any_count(random, UINT32_MAX);
    head->phase_count = 1;
}

static void fill_phase(phase *part, rng *random)
{
    any_text(random, part->name, sizeof part->name);
    any_text(random, part->label, sizeof part->label);
    part->length_ns = extreme_between(random, RS_MILLISECOND, RS_MAX_LENGTH);
    part->warn_ns[0] = extreme_between(random, 0, RS_MAX_LENGTH);
    part->end = (rs_end)rng_between(random, RS_END_ADVANCE, RS_END_OVERTIME);
    part->buzzer = any_flag(random);
    part->counts_up = any_flag(random);
    part->colour = any_count(random, UINT32_MAX);
    part->lockout_ns = extreme_between(random, 0, RS_MAX_LENGTH);
}

static void fill_plan(plan *points, rng *random)
{
    points->revision = rng_next(random);
    points->count = (uint32_t)extreme_between(random, 1, MAX_ANCHORS);
    int64_t at_ns = -MAX_SERVER_NS;
    for (anchor *point = points->anchors; point < points->anchors + points->count; point++) {
        at_ns = point->at_ns = extreme_between(random, at_ns, MAX_SERVER_NS);
        point->run = any_count(random, 2);
        point->step = extreme_between(random, STEP_BEFORE_START, MAX_STEP);
        point->remaining_ns = any_time(random);
        point->length_ns = extreme_between(random, 0, MAX_SERVER_NS);
        point->began_ns = any_time(random);
        point->rewinds = any_count(random, UINT32_MAX);
        point->motion = (motion)rng_between(random, MOTION_WAITING, MOTION_PAUSED);
        point->planned_ns = extreme_between(random, 0, MAX_SERVER_NS);
        point->opening = any_count(random, UINT32_MAX);
        if (point->motion == MOTION_PAUSED && any_flag(random)) {
            point->resumes_ns = extreme_between(random, max_i64(at_ns, 0), MAX_SERVER_NS);
        }
    }
}

static void fill_list(player_list *list, rng *random)
{
    list->race.run = any_count(random, 2);
    list->race.round = any_count(random, UINT32_MAX);
    list->screens = any_count(random, UINT32_MAX);
    list->player_total = any_count(random, UINT32_MAX);
    list->ready_total = any_count(random, UINT32_MAX);
    list->cursor = any_count(random, UINT32_MAX);
    list->count = any_count(random, RS_MAX_LISTED);
    for (rs_player *player = list->players; player < list->players + list->count; player++) {
        any_text(random, player->name, sizeof player->name);
        player->server_ns = any_time(random);
        player->bound_ns = any_time(random);
        player->rtt_ns = any_time(random);
        player->ready = player->tie = any_flag(random);
    }
}

static void fill_standing(msg_standing *own, rng *random)
{
    any_text(random, own->name, sizeof own->name);
    own->race = own->answered = (race){any_count(random, 2), any_count(random, 2), 0};
    own->buzzed_ns = any_time(random);
    own->pressed = any_flag(random);
    own->barred = any_flag(random);
    own->answer = (rs_result)extreme_between(random, -UINT8_MAX, 0);
}

static void fill_time(msg_time *time, rng *random)
{
    time->id = any_count(random, UINT32_MAX);
    time->bound_ns = any_time(random);
    time->received_ns = any_time(random);
    time->sent_ns = any_time(random);
    time->interval_ns = extreme_between(random, 0, MAX_SAMPLE_INTERVAL_NS);
    time->wants_echo = any_flag(random);
}

static void fill_from_client(message *out, rng *random)
{
    if (out->type == MSG_HELLO) {
        out->hello.client_id = rng_next(random);
        any_text(random, out->hello.name, sizeof out->hello.name);
    } else if (out->type == MSG_BUZZ) {
        out->buzz.race.round = any_count(random, UINT32_MAX);
        out->buzz.at_ns = any_time(random);
        out->buzz.bound_ns = any_time(random);
    } else if (out->type == MSG_COMMAND) {
        out->command.sequence = rng_next(random);
        out->command.type = (rs_command_type)rng_between(random, 0, RS_COMMAND_RELOAD + 1);
        out->command.value = extreme_between(random, -RS_MAX_LENGTH, RS_MAX_LENGTH);
        any_text(random, out->command.text, sizeof out->command.text);
        out->command.all_rooms = any_flag(random);
        out->command.seen = (seen_phase)rng_between(random, SEEN_ANY, SEEN_ON_JOINING);
    } else if (out->type == MSG_ROOMS_REQUEST) {
        any_text(random, out->after_room, sizeof out->after_room);
    } else if (out->type == MSG_READY) {
        out->ready = any_flag(random);
    } else {
        out->cursor = any_count(random, UINT32_MAX);
    }
}

message extreme_message(message_type type, rng *random)
{
    message out;
    memset(&out, 0, sizeof out); /* an initialiser need not reach the whole union */
    out.type = type;
    out.versions = OUR_VERSIONS;
    out.extended = any_flag(random);
    switch (type) {
    case MSG_GREETING:
        out.greeting = (challenge){EXTREME_EPOCH, rng_next(random)};
        break;
    case MSG_REFUSAL:
    case MSG_ANSWER:
        out.outcome.sequence = any_count(random, UINT32_MAX);
        out.outcome.result = (rs_result)extreme_between(random, -UINT8_MAX, 0);
        any_text(random, out.outcome.text, sizeof out.outcome.text);
        break;
    case MSG_TIME_REQUEST:
    case MSG_TIME_REPLY:
    case MSG_ECHO:
        fill_time(&out.time, random);
        break;
    case MSG_MATCH:
        fill_match(&out.match, random);
        break;
    case MSG_PHASE:
        fill_phase(&out.phase, random);
        break;
    case MSG_PLAN:
        out.epoch = EXTREME_EPOCH;
        fill_plan(&out.plan, random);
        break;
    case MSG_NOTICE:
        out.notice.at_ns = any_time(random);
        any_text(random, out.notice.text, sizeof out.notice.text);
        break;
    case MSG_ROSTER:
    case MSG_RANKING:
    case MSG_LIST:
        fill_list(&out.list, random);
        break;
    case MSG_ROOMS:
        fill_list(&out.list, random);
        out.list.cursor = any_flag(random);
        break;
    case MSG_STANDING:
        fill_standing(&out.standing, random);
        break;
    default:
        fill_from_client(&out, random);
    }
    return out;
}
