#include "client/core/player.h"

#include "shared/checks.h"
#include "shared/hash.h"
#include "shared/nanos.h"
#include "shared/reading.h"

#include <stdlib.h>

#define ANSWER_WITHIN_NS (5 * RS_SECOND)

struct player {
    announcer *news;
    char name[RS_NAME_SIZE];
    msg_standing standing;
    uint64_t ranking_hash; /* of the last that was announced */

    bool ready;
    bool owes_ready;
    bool knows_run;
    uint64_t run; /* whose wait `ready` is for */

    msg_buzz press; /* the latest; round 0 if there is none */
    bool owes_press;
    int64_t lost_at_ns; /* local; RS_NEVER once the server has taken it */
    int64_t locked_until_ns;
};

player *player_create(announcer *news, const char *name)
{
    player *self = calloc(1, sizeof *self);
    if (self) {
        *self = (player){.news = news, .lost_at_ns = RS_NEVER};
        utf8_append(self->name, sizeof self->name, name);
    }
    return self;
}

void player_destroy(player *self)
{
    free(self);
}

const char *player_name(const player *self)
{
    return self->name;
}

/* A server loses a press if it restarts, or if its player leaves before being named. It takes no
 * harm from hearing one twice. */
void player_connect(player *self, bool new_server)
{
    self->owes_ready = self->ready;
    self->owes_press = self->press.race.round != 0;
    self->locked_until_ns = new_server ? 0 : self->locked_until_ns;
}

/* ---- Ready-up ---- */

static bool waits(const timeline *line, int64_t server_ns)
{
    return timeline_at(line, server_ns).state == RS_STATE_WAITING ||
           timeline_settled(line, server_ns).state == RS_STATE_WAITING;
}

rs_result player_set_ready(player *self, bool ready, const timeline *line, int64_t server_ns)
{
    REQUIRE(!line || waits(line, server_ns), RS_ERR_STARTED);
    self->ready = ready;
    self->owes_ready = true;
    return RS_OK;
}

/* Being ready is for one wait. As at the server, a reset ends that as soon as it is known of. */
void player_follow(player *self, const timeline *line, bool new_plan, int64_t server_ns)
{
    uint64_t run = line->plan.anchors[line->plan.count - 1].run;
    self->owes_ready |= self->ready && new_plan;
    if (self->ready && ((self->knows_run && run != self->run) || !waits(line, server_ns))) {
        self->ready = false;
    }
    self->knows_run = true;
    self->run = run;
}

/* ---- The buzzer ---- */

static bool has_pressed(const player *self, race which)
{
    return race_equals(self->press.race, which) ||
           (self->standing.pressed && race_equals(self->standing.race, which));
}

static bool is_barred(const player *self, race which)
{
    return self->standing.barred && race_equals(self->standing.race, which);
}

/* The lockout is that of the next buzzer to open. */
static rs_result press_early(player *self, const position *then)
{
    int64_t step =
        schedule_find_buzzer(then->schedule, then->point.step + (then->state == RS_STATE_HELD), 1);
    int64_t lockout_ns = step == NO_STEP ? 0 : schedule_phase(then->schedule, step)->lockout_ns;
    REQUIRE(lockout_ns > 0, RS_ERR_CLOSED);
    self->locked_until_ns = then->point.at_ns + lockout_ns;
    return RS_ERR_LOCKED_OUT;
}

rs_result player_press(player *self, const position *then, int64_t bound_ns, int64_t now_ns)
{
    if (!then->buzzer) {
        return press_early(self, then);
    }
    REQUIRE(!has_pressed(self, then->race), RS_ERR_PRESSED);
    REQUIRE(!is_barred(self, then->race), RS_ERR_BARRED);
    REQUIRE(!self->locked_until_ns || then->point.at_ns >= self->locked_until_ns,
            RS_ERR_LOCKED_OUT);
    self->press = (msg_buzz){then->race, then->point.at_ns, bound_ns};
    self->owes_press = true;
    self->lost_at_ns = now_ns + ANSWER_WITHIN_NS;
    return RS_OK;
}

static void lose_press(player *self, rs_result result)
{
    self->press.race = (race){0};
    self->owes_press = false;
    self->lost_at_ns = RS_NEVER;
    announce_refusal(self->news, RS_COMMAND_BUZZ, 0, result, "");
}

void player_take_standing(player *self, const msg_standing *standing)
{
    race own = self->press.race;
    /* A server that has restarted hears the presses again. The first is no news then. */
    int64_t buzzed_ns =
        race_equals(self->standing.race, standing->race) ? self->standing.buzzed_ns : 0;
    self->standing = *standing;
    self->standing.buzzed_ns = buzzed_ns ? buzzed_ns : standing->buzzed_ns;
    if (standing->name[0]) {
        memcpy(self->name, standing->name, sizeof self->name);
    }
    if (own.round && race_equals(standing->answered, own)) {
        /* A press that was sent again for a race long over is nobody's loss. */
        if (standing->answer != RS_OK &&
            (self->lost_at_ns != RS_NEVER || race_equals(standing->race, own))) {
            lose_press(self, standing->answer);
        }
        self->lost_at_ns = RS_NEVER;
    }
    announce(self->news, &(rs_event){.type = RS_EVENT_CHANGED});
}

/* Each connection is sent the ranking again. Its length cannot tell if it is news: a server that
 * died before saving it ranks the same presses anew. */
void player_take_ranking(player *self, const player_list *list)
{
    rs_event event = event_of_list(RS_EVENT_RESULT, list);
    bool is_named = self->standing.name[0] || !self->standing.race.round;
    uint64_t hash = hash_number(hash_number(HASH_START, event.run),
                                (uint64_t)event.opening << 32 | event.round);
    for (uint32_t i = 0; i < list->count; i++) {
        const rs_player *ranked = &list->players[i];
        hash = hash_number(hash_text(hash, ranked->name), (uint64_t)ranked->server_ns);
        event.own = is_named && strcmp(ranked->name, self->name) == 0 ? i + 1 : event.own;
    }
    hash = hash_number(hash, event.own);
    if (hash != self->ranking_hash) {
        self->ranking_hash = hash;
        announce(self->news, &event);
    }
}

int64_t player_run_timers(player *self, int64_t now_ns)
{
    if (now_ns >= self->lost_at_ns) {
        lose_press(self, RS_ERR_LOST);
    }
    return self->lost_at_ns;
}

/* ---- Both ---- */

/* A match must not start on the word of a screen that cannot show it yet, or that has yet to hear
 * of a reset. */
message_type player_next_type(const player *self, bool has_plan)
{
    if (self->owes_press) {
        return MSG_BUZZ;
    }
    return self->owes_ready && has_plan ? MSG_READY : 0;
}

void player_write(player *self, message *out)
{
    if (out->type == MSG_READY) {
        out->ready = self->ready;
        self->owes_ready = false;
        return;
    }
    out->buzz = self->press;
    self->owes_press = false;
    self->lost_at_ns = out->extended ? self->lost_at_ns : RS_NEVER;
}

int64_t player_describe(const player *self, const position *now, rs_reading *out)
{
    memcpy(out->name, self->name, sizeof out->name);
    out->web_port = (uint16_t)self->standing.web_port;
    out->web_local = self->standing.web_local;
    out->doubt_ns = self->standing.doubt_ns;
    out->ready = self->ready;
    out->pressed = has_pressed(self, now->race);
    out->barred = is_barred(self, now->race);
    out->buzzed_ns = race_equals(self->standing.race, now->race) ? self->standing.buzzed_ns : 0;
    out->lockout_ns =
        self->locked_until_ns ? max_i64(self->locked_until_ns - now->point.at_ns, 0) : 0;
    return out->lockout_ns > 0 ? self->locked_until_ns : RS_NEVER;
}
