#include "server/core/buzzer.h"

#include "server/core/ranking.h"
#include "shared/checks.h"
#include "shared/layout.h"
#include "shared/nanos.h"
#include "shared/protocol.h"
#include "shared/reading.h"

#include <stdlib.h>

/* A press from just before zero arrives in the next race. */
#define RACES_KEPT 2

/* An honest bound is about half a round trip. A huge one would tie with everybody. */
#define BOUND_SLACK_NS (5 * RS_MILLISECOND)

/* After a restart, every client has noticed and is back within this. */
#define RETURN_WITHIN_NS (3 * RS_SECOND)

/* A press that was not published when the state was saved is at most this much older. */
#define UNSAVED_FOR_NS (4 * RS_SECOND)

typedef struct {
    race race;
    ranking ranking;
    int64_t buzzed_ns;
    int64_t final_ns; /* when no press can come any more; RS_NEVER while the race is on */
    bool is_final;    /* and that has been announced */
} contest;

struct buzzer {
    contest *contests[RACES_KEPT]; /* made when first needed */
    int64_t away_from_ns;
    int64_t returned_ns; /* 0 unless the server has been away */
};

buzzer *buzzer_create(void)
{
    return calloc(1, sizeof(buzzer));
}

void buzzer_destroy(buzzer *self)
{
    for (size_t i = 0; self && i < RACES_KEPT; i++) {
        free(self->contests[i]);
    }
    free(self);
}

static contest *find(const buzzer *self, race which)
{
    for (size_t i = 0; i < RACES_KEPT; i++) {
        if (self->contests[i] && race_equals(self->contests[i]->race, which)) {
            return self->contests[i];
        }
    }
    return NULL;
}

/* It takes the place of the older one. Null if memory has run out. */
static contest *begin(buzzer *self, race which, int64_t buzzed_ns)
{
    contest **kept = self->contests;
    kept += kept[0] && (!kept[1] || kept[1]->buzzed_ns < kept[0]->buzzed_ns);
    *kept = *kept ? *kept : calloc(1, sizeof(contest));
    if (*kept) {
        **kept = (contest){.race = which, .buzzed_ns = max_i64(buzzed_ns, 1), .final_ns = RS_NEVER};
    }
    return *kept;
}

void buzzer_excuse(buzzer *self, int64_t saved_ns, int64_t now_ns)
{
    self->away_from_ns = saved_ns - UNSAVED_FOR_NS;
    self->returned_ns = now_ns + RETURN_WITHIN_NS;
}

/* Holds the stamp to what the player's delay makes possible. */
static press credit(const buzzer *self, incoming_press in)
{
    const msg_buzz *buzz = &in.packet->buzz;
    int64_t most_bound_ns = min_i64(delay_round_trip(in.delay) + BOUND_SLACK_NS, MAX_REACH_NS);
    int64_t earliest_ns = delay_credit(in.delay, buzz->at_ns, in.arrived_ns);
    if (self->returned_ns && in.arrived_ns < self->returned_ns + MAX_REACH_NS) {
        earliest_ns = self->away_from_ns;
        most_bound_ns = delay_round_trip(in.delay) < 0 ? MAX_REACH_NS / 10 : most_bound_ns;
    }
    press stamped = {.who = *in.who,
                     .at_ns = min_i64(buzz->at_ns, in.arrived_ns),
                     .bound_ns = clamp_i64(buzz->bound_ns, 0, most_bound_ns)};
    return press_delayed(stamped, earliest_ns);
}

static bool is_for(const message *packet, race which)
{
    return race_equals(packet->buzz.race, packet->extended ? which : race_for_version_1(which));
}

rs_result buzzer_press(buzzer *self, const record *match, incoming_press in, position *first)
{
    for (size_t i = 0; i < RACES_KEPT; i++) {
        const contest *old = self->contests[i];
        if (old && is_for(in.packet, old->race) && ranking_find(&old->ranking, in.who)) {
            return RS_OK;
        }
    }
    press credited = credit(self, in);
    position then = timeline_at(record_timeline(match), credited.at_ns);
    race now = timeline_at(record_timeline(match), in.arrived_ns).race;
    REQUIRE(then.buzzer && is_for(in.packet, then.race) && then.race.run == now.run, RS_ERR_LOST);
    REQUIRE(!record_bars(match, then.race, in.who), RS_ERR_BARRED);
    contest *entered = find(self, then.race);
    entered = entered ? entered : begin(self, then.race, in.arrived_ns);
    REQUIRE(entered, RS_ERR_LOST);
    /* A press can go again once its name is settled. */
    if (entered->ranking.count == 0) {
        *first = then;
    }
    ranking_add(&entered->ranking, credited);
    return RS_OK;
}

void buzzer_name(buzzer *self, const record *match, const identity *who)
{
    for (size_t i = 0; i < RACES_KEPT; i++) {
        contest *entered = self->contests[i];
        if (entered) {
            ranking_name(&entered->ranking, who,
                         who->name[0] && !record_bars(match, entered->race, who));
        }
    }
}

const identity *buzzer_leader(const buzzer *self, race which)
{
    const contest *found = find(self, which);
    return found && found->ranking.count > 0 ? &found->ranking.presses[0].who : NULL;
}

void buzzer_describe(const buzzer *self, const identity *who, msg_standing *standing)
{
    const contest *found = find(self, standing->race);
    standing->buzzed_ns = found ? found->buzzed_ns : 0;
    standing->pressed = found && ranking_find(&found->ranking, who);
}

bool buzzer_ranking(const buzzer *self, race during, player_list *list)
{
    const contest *latest = NULL;
    for (size_t i = 0; i < RACES_KEPT; i++) {
        const contest *one = self->contests[i];
        if (one && one->ranking.published > 0 && one->race.run == during.run &&
            one->race.opening == during.opening && one->race.round <= during.round &&
            (!latest || one->race.round > latest->race.round)) {
            latest = one;
        }
    }
    if (latest) {
        *list = ranking_list(&latest->ranking, latest->race);
    }
    return latest != NULL;
}

/* ---- Results ---- */

static bool is_on(race which, const position *now)
{
    int64_t step =
        schedule_find_buzzer(now->schedule, now->point.step + (now->state == RS_STATE_HELD), 1);
    return race_equals(which, now->race) && step != NO_STEP &&
           schedule_round(now->schedule, step) == which.round;
}

/* A ranking waits for the players who are still on their way back. */
static int64_t contest_deadline(const buzzer *self, const contest *one)
{
    bool complete = one->ranking.published == one->ranking.count;
    bool owes_final = complete && one->ranking.count > 0 && !one->is_final;
    return max_i64(owes_final ? one->final_ns : ranking_deadline(&one->ranking), self->returned_ns);
}

static rs_event_type next_news(const buzzer *self, contest *one, const position *now,
                               int64_t now_ns)
{
    if (now && is_on(one->race, now)) {
        one->final_ns = RS_NEVER;
    } else {
        one->final_ns = min_i64(one->final_ns, now ? now_ns + MAX_REACH_NS + GATHER_NS : now_ns);
    }
    if (now_ns < contest_deadline(self, one)) {
        return 0;
    }
    one->is_final = !ranking_publish(&one->ranking, now_ns);
    return one->is_final ? RS_EVENT_FINAL : RS_EVENT_RESULT;
}

/* Once a reopening has been undone, the race before it stands, and is to have the last word. */
static void forget_withdrawn(buzzer *self, race now)
{
    for (size_t i = 0; i < RACES_KEPT; i++) {
        contest *one = self->contests[i];
        if (!one || !one->is_final || one->race.run != now.run ||
            one->race.opening <= now.opening) {
            continue;
        }
        contest *standing = find(self, (race){now.run, one->race.round, now.opening});
        if (standing) {
            standing->is_final = false;
            standing->final_ns = RS_NEVER;
            free(one);
            self->contests[i] = NULL;
        }
    }
}

bool buzzer_next_event(buzzer *self, const position *now, int64_t now_ns, rs_event *event)
{
    if (now) {
        forget_withdrawn(self, now->race);
    }
    for (size_t i = 0; i < RACES_KEPT; i++) {
        contest *one = self->contests[i];
        rs_event_type type = one ? next_news(self, one, now, now ? now_ns : RS_NEVER - 1) : 0;
        if (type) {
            player_list list = ranking_list(&one->ranking, one->race);
            *event = event_of_list(type, &list);
            return true;
        }
    }
    return false;
}

int64_t buzzer_deadline(const buzzer *self)
{
    int64_t due_ns = RS_NEVER;
    for (size_t i = 0; i < RACES_KEPT; i++) {
        due_ns = min_i64(due_ns,
                         self->contests[i] ? contest_deadline(self, self->contests[i]) : RS_NEVER);
    }
    return due_ns;
}

/* ---- The saved rankings. Presses that are not published yet are sent again by their players. ----
 */

static void take_saved(wire *w, buzzer *self, const player_list *list, const contest *saved)
{
    contest *restored = begin(self, list->race, saved->buzzed_ns);
    wire_require(w, restored != NULL, "out of memory");
    if (!restored) {
        return;
    }
    restored->is_final = saved->is_final;
    restored->ranking.count = restored->ranking.published = list->count;
    for (uint32_t i = 0; i < list->count; i++) {
        const rs_player *player = &list->players[i];
        press *entry = &restored->ranking.presses[i];
        *entry = (press){saved->ranking.presses[i].who, player->server_ns, player->bound_ns,
                         list->late[i], player->tie};
        memcpy(entry->who.name, player->name, sizeof entry->who.name);
    }
}

static void contest_layout(wire *w, buzzer *self, contest saved, bool extended)
{
    player_list list = ranking_list(&saved.ranking, saved.race);
    wire_ranking(w, &list, extended);
    for (uint32_t i = 0; i < list.count; i++) {
        wire_u64(w, &saved.ranking.presses[i].who.client_id);
    }
    if (extended) {
        wire_server_time(w, &saved.buzzed_ns);
        wire_bool(w, &saved.is_final);
    }
    if (w->reading && !w->fault && list.count > 0) {
        take_saved(w, self, &list, &saved);
    }
}

void buzzer_layout_1(wire *w, buzzer *self)
{
    contest_layout(w, self, (contest){0}, false);
}

void buzzer_layout(wire *w, buzzer *self)
{
    for (size_t i = 0; i < RACES_KEPT; i++) {
        contest_layout(w, self,
                       !w->reading && self->contests[i] ? *self->contests[i] : (contest){0}, true);
    }
}
