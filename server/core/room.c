#include "server/core/room.h"

#include "server/core/events.h"
#include "shared/checks.h"
#include "shared/layout.h"
#include "shared/nanos.h"
#include "shared/reading.h"

#include <stdlib.h>

/* A client that reconnects ends its old connection just before its new one joins. */
#define REJOIN_WITHIN_NS (2 * RS_SECOND)

/* A ready-up that could not be stored is tried again after this. */
#define START_AGAIN_NS (10 * RS_SECOND)
#define NO_START       "all are ready, but the server cannot store the start; it will try again"

#define NAMING_TICK_NS (50 * RS_MILLISECOND)

/* A caller that is this many phases behind is told of the present one only. */
#define MAX_PHASES_BEHIND 10000

struct room {
    room_outlets *outlets;
    timer timer;
    list in_behind;
    record *record;
    record *draft;
    roster *roster;
    buzzer *buzzer;
    char source[RS_TITLE_SIZE];
    int64_t doubt_ns;

    phase_watch watch;
    int64_t watch_due_ns;
    int64_t naming_due_ns;
    int64_t start_held_until_ns;
    bool owes_stop; /* the first press has come in the phase that began at... */
    int64_t stop_began_ns;
};

static const timeline *line_of(const room *self)
{
    return record_timeline(self->record);
}

room *room_create(room_outlets *outlets, const description *match, uint64_t run, int64_t now_ns)
{
    room *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (room){.outlets = outlets,
                   .record = record_create(match, run, now_ns),
                   .roster = roster_create(),
                   .buzzer = buzzer_create(),
                   .watch_due_ns = now_ns};
    memcpy(self->source, match->source, sizeof self->source);
    if (!self->record || !self->roster || !self->buzzer ||
        !timers_add(&outlets->timers, &self->timer, now_ns)) {
        self->outlets = NULL;
        room_destroy(self);
        return NULL;
    }
    return self;
}

void room_destroy(room *self)
{
    if (self->outlets) {
        timers_remove(&self->outlets->timers, &self->timer);
    }
    list_remove(&self->in_behind);
    record_destroy(self->record);
    record_destroy(self->draft);
    roster_destroy(self->roster);
    buzzer_destroy(self->buzzer);
    free(self);
}

const char *room_name(const room *self)
{
    return line_of(self)->schedule.head.room;
}

const char *room_source(const room *self)
{
    return self->source;
}

const record *room_record(const room *self)
{
    return self->record;
}

const roster *room_roster(const room *self)
{
    return self->roster;
}

static void wake(room *self, int64_t at_ns)
{
    timers_set(&self->outlets->timers, &self->timer, min_i64(self->timer.due_ns, at_ns));
}

static void broadcast(const room *self, unsigned what)
{
    for (const member *to = NULL; what && (to = roster_next(self->roster, to));) {
        outbox_owe(self->outlets->outbox, member_peer(to), what);
    }
}

/* ---- Members ---- */

member *room_admit(room *self, uint32_t peer, const msg_hello *hello, int64_t now_ns)
{
    member *who = roster_admit(self->roster, peer, hello, now_ns);
    if (who) {
        outbox_owe(self->outlets->outbox, peer,
                   OWE_MATCH | OWE_PHASES | OWE_STANDING | OWE_PLAN | OWE_NOTICE | OWE_RANKING |
                       OWE_ROSTER);
        wake(self, now_ns);
    }
    return who;
}

void room_release(room *self, member *who, int64_t now_ns)
{
    if (member_holds_up_start(who)) {
        self->start_held_until_ns = max_i64(self->start_held_until_ns, now_ns + REJOIN_WITHIN_NS);
    }
    buzzer_name(self->buzzer, self->record, member_identity(who));
    roster_release(self->roster, who);
    wake(self, now_ns);
}

static bool will_wait(const room *self, int64_t now_ns)
{
    return timeline_settled(line_of(self), now_ns).state == RS_STATE_WAITING;
}

void room_set_ready(room *self, member *who, bool ready, int64_t now_ns)
{
    if (will_wait(self, now_ns)) {
        roster_set_ready(self->roster, who, ready);
        wake(self, now_ns);
    }
}

void room_miss_start(const room *self)
{
    if (roster_all_ready(self->roster, line_of(self)->schedule.head.min_players)) {
        broadcast(self, OWE_NO_START);
    }
}

rs_result room_press(room *self, const member *who, incoming_press in)
{
    REQUIRE(member_is_screen(who), RS_ERR_CLOSED);
    position first = {0};
    TRY(buzzer_press(self->buzzer, self->record, in, &first));
    if (first.phase) {
        broadcast(self, OWE_STANDING);
        race coming = timeline_settled(line_of(self), in.arrived_ns).race;
        self->owes_stop = first.phase->press_stops && race_equals(first.race, coming);
        self->stop_began_ns = first.point.began_ns;
    }
    wake(self, first.phase ? in.arrived_ns : buzzer_deadline(self->buzzer));
    return RS_OK;
}

int64_t room_doubt(const room *self)
{
    return self->doubt_ns;
}

void room_set_doubt(room *self, int64_t doubt_ns)
{
    self->doubt_ns = doubt_ns;
    broadcast(self, OWE_STANDING);
}

static void write_standing(const room *self, const identity *who, race which, msg_standing *out)
{
    *out = (msg_standing){.race = which, .barred = record_bars(self->record, which, who)};
    out->doubt_ns = self->doubt_ns;
    memcpy(out->name, who->name, sizeof out->name);
    buzzer_describe(self->buzzer, who, out);
}

bool room_write(const room *self, const member *to, owed what, int64_t now_ns, message *out)
{
    switch (what) {
    case OWE_STANDING:
        out->type = MSG_STANDING;
        write_standing(self, member_identity(to), timeline_settled(line_of(self), now_ns).race,
                       &out->standing);
        return out->extended;
    case OWE_PLAN:
        out->type = MSG_PLAN;
        out->plan = line_of(self)->plan;
        return true;
    case OWE_NOTICE:
        out->type = MSG_NOTICE;
        out->notice = *record_notice(self->record);
        return true;
    case OWE_NO_START:
        out->type = MSG_ANSWER;
        out->outcome = (msg_outcome){.result = RS_ERR_SAVE, .text = NO_START};
        return out->extended && member_is_ready(to);
    case OWE_RANKING:
        out->type = MSG_RANKING;
        return buzzer_ranking(self->buzzer, timeline_settled(line_of(self), now_ns).race,
                              &out->list) ||
               buzzer_ranking(self->buzzer, timeline_at(line_of(self), now_ns).race, &out->list);
    default:
        out->type = MSG_ROSTER;
        out->list = *roster_list(self->roster);
        return true;
    }
}

/* ---- Phases ---- */

/* Walks from change to change, so that a phase is announced even if it is already over. */
static void announce_phases(room *self, int64_t now_ns)
{
    queue *events = self->outlets->events;
    list_remove(&self->in_behind);
    while (self->watch_due_ns <= now_ns && !events_are_piling_up(events)) {
        position then = timeline_at(line_of(self), self->watch_due_ns);
        position now = timeline_at(line_of(self), now_ns);
        then = now.point.step - then.point.step > MAX_PHASES_BEHIND && !then.coming ? now : then;
        rs_event event;
        if (phase_watch_update(&self->watch, &then, &event)) {
            events_emit(events, room_name(self), now_ns, &event);
        }
        self->watch_due_ns = position_next_change(&then);
    }
    if (self->watch_due_ns <= now_ns) {
        list_append(&self->outlets->behind, &self->in_behind);
    }
}

void room_catch_up(room_outlets *outlets, int64_t now_ns)
{
    while (!list_is_empty(&outlets->behind) && !events_are_piling_up(outlets->events)) {
        announce_phases(ITEM_OF(outlets->behind.next, room, in_behind), now_ns);
    }
}

/* ---- Changes ---- */

static rs_result keep_draft(room *self, rs_result result)
{
    if (result != RS_OK) {
        record_destroy(self->draft);
        self->draft = NULL;
    }
    return result;
}

rs_result room_draft_command(room *self, const msg_command *command, timing when,
                             char reason[RS_TEXT_SIZE])
{
    const identity *first =
        buzzer_leader(self->buzzer, timeline_settled(line_of(self), when.at_ns).race);
    self->draft = record_copy(self->record);
    REQUIRE(self->draft, RS_ERR_MEMORY);
    return keep_draft(self, record_command(self->draft, command, first, when, reason));
}

rs_result room_draft_edit(room *self, const description *match, timing when,
                          char reason[RS_TEXT_SIZE])
{
    self->draft = record_copy(self->record);
    REQUIRE(self->draft, RS_ERR_MEMORY);
    return keep_draft(self, record_edit(self->draft, match, when, reason));
}

static unsigned news_in_draft(const room *self, int64_t now_ns)
{
    const timeline *next = record_timeline(self->draft);
    const notice *shown = record_notice(self->record);
    const notice *drafted = record_notice(self->draft);
    unsigned news = next->plan.revision != line_of(self)->plan.revision ? OWE_PLAN : 0;
    if (shown->at_ns != drafted->at_ns || strcmp(shown->text, drafted->text) != 0) {
        news |= OWE_NOTICE;
    }
    if (next->schedule.has_buzzer && !race_equals(timeline_settled(next, now_ns).race,
                                                  timeline_settled(line_of(self), now_ns).race)) {
        news |= OWE_STANDING | OWE_RANKING;
    }
    return news;
}

static void adopt_draft(room *self, int64_t now_ns)
{
    announce_phases(self, now_ns); /* while the plan still holds the anchors for them */
    unsigned news = news_in_draft(self, now_ns);
    uint64_t run = timeline_settled(line_of(self), now_ns).race.run;
    bool edited = record_update(self->record, self->draft, now_ns);
    broadcast(self, news | (edited ? OWE_MATCH | OWE_PHASES : 0));
    if (!will_wait(self, now_ns) || timeline_settled(line_of(self), now_ns).race.run != run) {
        roster_clear_ready(self->roster);
        self->start_held_until_ns = 0;
    }
    self->watch_due_ns = min_i64(self->watch_due_ns, now_ns);
    wake(self, now_ns);
}

bool room_end_draft(room *self, bool adopt, int64_t now_ns)
{
    bool had_draft = self->draft != NULL;
    if (had_draft && adopt) {
        adopt_draft(self, now_ns);
    } else {
        record_destroy(self->draft);
    }
    self->draft = NULL;
    return had_draft;
}

void room_save(wire *w, const room *self)
{
    record_layout(w, self->draft ? self->draft : self->record);
    buzzer_layout(w, self->buzzer);
    wire_server_time(w, &(int64_t){self->doubt_ns});
}

void room_restore(room *self, record *match, buzzer *presses, int64_t doubt_ns, int64_t now_ns)
{
    record_destroy(self->record);
    self->record = match;
    self->doubt_ns = doubt_ns;
    if (presses) {
        buzzer_destroy(self->buzzer);
        self->buzzer = presses;
    }
    self->watch_due_ns = now_ns;
    timers_set(&self->outlets->timers, &self->timer, now_ns);
}

/* ---- Timers ---- */

static int64_t settle_names(room *self, int64_t now_ns, int64_t patience_ns)
{
    if (now_ns >= self->naming_due_ns) {
        self->naming_due_ns = now_ns + NAMING_TICK_NS;
        for (uint32_t left = roster_unnamed(self->roster); left > 0; left--) {
            naming found = roster_settle_name(self->roster, now_ns, patience_ns);
            if (found.named) {
                buzzer_name(self->buzzer, self->record, member_identity(found.named));
                outbox_owe(self->outlets->outbox, member_peer(found.named),
                           OWE_STANDING | OWE_RANKING);
            } else if (found.gone) {
                outbox_owe(self->outlets->outbox, member_peer(found.gone), OWE_FAREWELL);
            }
        }
    }
    return roster_unnamed(self->roster) > 0 ? self->naming_due_ns : RS_NEVER;
}

/* True if there was any. */
static bool announce_rankings(room *self, const position *now, int64_t now_ns)
{
    bool any = false;
    for (rs_event event; buzzer_next_event(self->buzzer, now, now_ns, &event); any = true) {
        events_emit(self->outlets->events, room_name(self), now_ns, &event);
        broadcast(self, event.type == RS_EVENT_RESULT ? OWE_RANKING : 0);
    }
    return any;
}

void room_close(room *self, int64_t now_ns)
{
    announce_rankings(self, NULL, now_ns);
}

/* The commands that nobody gives: the start after a ready-up, and the pause at a first press. */
static void wish_for_command(room *self, int64_t now_ns, room_wishes *wishes)
{
    const schedule_head *head = &line_of(self)->schedule.head;
    if (self->owes_stop) {
        self->owes_stop = false;
        wishes->command = (msg_command){
            .type = RS_COMMAND_PAUSE, .seen = SEEN_BEGAN, .began_ns = self->stop_began_ns};
        wishes->sender = "buzzer";
    } else if (head->start == RS_START_READY && now_ns >= self->start_held_until_ns &&
               roster_all_ready(self->roster, head->min_players) && will_wait(self, now_ns)) {
        self->start_held_until_ns = now_ns + START_AGAIN_NS;
        wishes->command.type = RS_COMMAND_START;
    }
}

room *room_next_due(const room_outlets *outlets, int64_t now_ns)
{
    timer *first = timers_first(&outlets->timers);
    return first && first->due_ns <= now_ns ? ITEM_OF(first, room, timer) : NULL;
}

room_wishes room_run_timers(room *self, int64_t now_ns, int64_t patience_ns)
{
    position now = timeline_at(line_of(self), now_ns);
    int64_t due_ns = settle_names(self, now_ns, patience_ns);
    room_wishes wishes = {.sender = "", .save = announce_rankings(self, &now, now_ns)};
    wish_for_command(self, now_ns, &wishes);
    broadcast(self, roster_publish(self->roster, now_ns) ? OWE_ROSTER : 0);
    announce_phases(self, now_ns);

    due_ns = min_i64(due_ns, position_next_change(&now));
    due_ns = min_i64(due_ns, min_i64(roster_deadline(self->roster), buzzer_deadline(self->buzzer)));
    due_ns =
        min_i64(due_ns, self->start_held_until_ns > now_ns ? self->start_held_until_ns : RS_NEVER);
    timers_set(&self->outlets->timers, &self->timer, max_i64(due_ns, now_ns + 1));
    return wishes;
}
