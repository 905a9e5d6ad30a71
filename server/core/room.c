/* One room: who is in it, who is ready, who pressed first, and what they are told. */
#include "server/core/authority.h"

#include "server/core/course.h"
#include "shared/nanos.h"

#include <string.h>

/* Each change would otherwise go to each screen. With a gap that grows with the room, rosters
 * never pass 250 packets a second. */
#define ROSTER_GAP_NS            (100 * RS_MILLISECOND)
#define ROSTER_GAP_PER_SCREEN_NS (4 * RS_MILLISECOND)

/* A client that reconnects ends its old connection just before its new one joins. */
#define REJOIN_WITHIN_NS (2 * RS_SECOND)

/* A caller that is later than this is told of the present phase only. */
#define CATCH_UP_NS RS_SECOND

/* An honest bound is about half a round trip. A huge one would tie with everybody. */
#define BOUND_SLACK_NS (5 * RS_MILLISECOND)

static bool is_player(const peer *who)
{
    return who->awaited || who->ready;
}

static void count_member(rs_authority *self, const peer *who, int sign)
{
    if (who->role == RS_ROLE_CONTROLLER) {
        return;
    }
    room *place = who->room;
    place->roster.screens += (uint32_t)sign;
    place->roster.player_total += is_player(who) ? (uint32_t)sign : 0;
    place->roster.ready_total += who->ready ? (uint32_t)sign : 0;
    place->roster_changed = true;
    authority_wake(self, place->roster_due_ns);
}

static void mark_ready(rs_authority *self, peer *who, bool ready)
{
    if (who->ready != ready) {
        count_member(self, who, -1);
        who->ready = ready;
        count_member(self, who, +1);
    }
}

static void start_if_all_ready(rs_authority *self, room *place)
{
    const player_list *roster = &place->roster;
    if (place->match.head.start == RS_START_READY && course_waits(&place->record.course) &&
        !place->start_ordered && !place->start_held_until_ns &&
        roster->ready_total == roster->player_total &&
        roster->ready_total >= place->match.head.min_players) {
        place->start_ordered = true;
        orders_submit(self, &(order){.room = place, .command.type = RS_COMMAND_START});
    }
}

void room_hold_start(rs_authority *self, room *place, int64_t span_ns)
{
    place->start_held_until_ns = max_i64(place->start_held_until_ns, self->now_ns + span_ns);
    authority_wake(self, place->start_held_until_ns);
}

static int64_t release_start(rs_authority *self, room *place)
{
    if (place->start_held_until_ns && self->now_ns >= place->start_held_until_ns) {
        place->start_held_until_ns = 0;
        start_if_all_ready(self, place);
    }
    return place->start_held_until_ns ? place->start_held_until_ns : RS_NEVER;
}

void room_admit(rs_authority *self, room *place, peer *who)
{
    who->room = place;
    TAILQ_INSERT_TAIL(&place->members, who, in_room);
    count_member(self, who, +1);
    outbox_owe(self, who,
               OWE_MATCH | OWE_PHASES | OWE_PLAN | OWE_NOTICE | OWE_RANKING | OWE_ROSTER);
}

void room_release(rs_authority *self, peer *who)
{
    TAILQ_REMOVE(&who->room->members, who, in_room);
    count_member(self, who, -1);
    if (who->awaited && !who->ready) {
        room_hold_start(self, who->room, REJOIN_WITHIN_NS);
    }
}

void room_set_ready(rs_authority *self, peer *who, bool ready)
{
    if (course_waits(&who->room->record.course) && who->role != RS_ROLE_CONTROLLER) {
        mark_ready(self, who, ready);
        start_if_all_ready(self, who->room);
    }
}

static void list_players(room *place, bool ready)
{
    player_list *roster = &place->roster;
    uint32_t total = ready ? roster->player_total : roster->player_total - roster->ready_total;
    for (const peer *who = TAILQ_FIRST(&place->members);
         who && roster->count < total && roster->count < RS_MAX_LISTED;
         who = TAILQ_NEXT(who, in_room)) {
        if (is_player(who) && who->ready == ready) {
            rs_player *entry = &roster->players[roster->count++];
            memcpy(entry->name, who->name, sizeof entry->name);
            entry->ready = ready;
        }
    }
}

static int64_t publish_roster(rs_authority *self, room *place)
{
    if (place->roster_changed && self->now_ns >= place->roster_due_ns) {
        place->roster.count = 0;
        list_players(place, false);
        list_players(place, true);
        place->roster_changed = false;
        place->roster_due_ns =
            self->now_ns + max_i64(ROSTER_GAP_NS, place->roster.screens * ROSTER_GAP_PER_SCREEN_NS);
        outbox_broadcast(self, place, OWE_ROSTER);
    }
    return place->roster_changed ? place->roster_due_ns : RS_NEVER;
}

static anchor position(const room *place, int64_t at_ns)
{
    return timeline_at(&place->match, &place->record.course, at_ns);
}

void room_buzz(rs_authority *self, const peer *who, const msg_buzz *buzz, int64_t arrived_ns)
{
    room *place = who->room;
    int64_t most_bound_ns = min_i64(delay_round_trip(&who->delay) + BOUND_SLACK_NS, MAX_REACH_NS);
    rs_player press = {.server_ns = delay_credit(&who->delay, buzz->at_ns, arrived_ns),
                       .bound_ns = clamp_i64(buzz->bound_ns, 0, most_bound_ns)};
    memcpy(press.name, who->name, sizeof press.name);

    anchor then = position(place, press.server_ns);
    if (who->role == RS_ROLE_CONTROLLER || !timeline_buzzer_open(&place->match, &then) ||
        buzz->round != schedule_round(&place->match, then.step) || buzz->run != then.run ||
        buzz->run != position(place, self->now_ns).run) {
        return;
    }
    ballot *box = &place->ballots[buzz->round % 2];
    if (box->ranking.run != buzz->run || box->ranking.round < buzz->round) {
        *box = (ballot){.ranking = {.run = buzz->run, .round = buzz->round}};
    }
    if (box->ranking.round == buzz->round) {
        ballot_add(box, who->client_id, press);
        authority_wake(self, ballot_deadline(box));
    }
}

const ballot *room_ranking(const room *place, int64_t now_ns)
{
    uint64_t run = position(place, now_ns).run;
    const ballot *latest = NULL;
    for (const ballot *box = place->ballots; box < place->ballots + 2; box++) {
        if (box->ranking.count > 0 && box->ranking.run == run &&
            (!latest || box->ranking.round > latest->ranking.round)) {
            latest = box;
        }
    }
    return latest;
}

static int64_t publish_ranking(rs_authority *self, room *place, ballot *box)
{
    if (ballot_publish(box, self->now_ns)) {
        rs_event event = {.type = RS_EVENT_RESULT,
                          .run = box->ranking.run,
                          .round = box->ranking.round,
                          .count = box->ranking.count};
        memcpy(event.players, box->ranking.players, event.count * sizeof event.players[0]);
        authority_emit(self, place, &event);
        outbox_broadcast(self, place, OWE_RANKING);
        orders_save_by(self, self->now_ns);
    }
    return ballot_deadline(box);
}

void room_adopt(rs_authority *self, room *place, const room_record *record)
{
    bool plan_changed = record->course.revision != place->record.course.revision;
    bool same_wait =
        course_waits(&record->course) &&
        record->course.anchors[record->course.count - 1].run == position(place, MAX_SERVER_NS).run;
    place->record = *record;
    outbox_broadcast(self, place, plan_changed ? OWE_PLAN : OWE_NOTICE);
    for (peer *who = TAILQ_FIRST(&place->members); who && !same_wait && place->roster.ready_total;
         who = TAILQ_NEXT(who, in_room)) {
        mark_ready(self, who, false);
    }
    place->watch_due_ns = min_i64(place->watch_due_ns, self->now_ns);
    authority_wake(self, self->now_ns);
}

/* Walks from change to change, so that a phase is announced even if it is already over. */
static int64_t announce_phases(rs_authority *self, room *place)
{
    if (place->watch_due_ns < self->now_ns - CATCH_UP_NS) {
        place->watch_due_ns = self->now_ns;
    }
    while (place->watch_due_ns <= self->now_ns) {
        anchor then = position(place, place->watch_due_ns);
        rs_event event;
        if (phase_watch_update(&place->watch, &place->match, &then, &event)) {
            authority_emit(self, place, &event);
        }
        place->watch_due_ns = timeline_next_change(&place->record.course, &then);
    }
    return place->watch_due_ns;
}

int64_t room_run_timers(rs_authority *self, room *place)
{
    int64_t due_ns = release_start(self, place);
    due_ns = min_i64(due_ns, publish_roster(self, place));
    due_ns = min_i64(due_ns, publish_ranking(self, place, &place->ballots[0]));
    due_ns = min_i64(due_ns, publish_ranking(self, place, &place->ballots[1]));
    return min_i64(due_ns, announce_phases(self, place));
}
