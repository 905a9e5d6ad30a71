#include "server/core/roster.h"

#include "server/core/table.h"
#include "shared/hash.h"
#include "shared/list.h"
#include "shared/nanos.h"
#include "shared/utf8.h"

#include <stdlib.h>

/* Each change would otherwise go to each screen. With a gap that grows with the room, rosters
 * never pass 250 packets a second. */
#define GAP_NS            (100 * RS_MILLISECOND)
#define GAP_PER_SCREEN_NS (4 * RS_MILLISECOND)

/* Past so many of one name, a number is taken from the peer's, so that no search is long. */
#define MAX_NAMESAKES 16

/* After a stall of the server everybody looks silent, until their packets have been read. */
#define LEAST_UNNAMED_NS RS_SECOND

struct member {
    list in_roster;
    list in_unnamed;
    table_node by_name;
    table_node by_client;
    identity identity;
    char asked[RS_NAME_SIZE];
    int64_t joined_ns;
    int64_t heard_ns;
    uint32_t peer;
    rs_role role;
    bool anonymous;
    bool ready;
};

struct roster {
    list members;
    list unnamed;
    uint32_t unnamed_count;
    uint32_t unnamed_players;
    table names;
    table clients;
    player_list list;
    bool changed;
    int64_t due_ns;
};

roster *roster_create(void)
{
    roster *self = calloc(1, sizeof *self);
    if (self) {
        list_init(&self->members);
        list_init(&self->unnamed);
    }
    return self;
}

void roster_destroy(roster *self)
{
    if (!self) {
        return;
    }
    for (member *who = roster_next(self, NULL), *next; who; who = next) {
        next = roster_next(self, who);
        free(who);
    }
    table_free(&self->names);
    table_free(&self->clients);
    free(self);
}

static bool is_player(const member *who)
{
    return (who->role == RS_ROLE_PLAYER && !who->anonymous) || who->ready;
}

/* An unnamed one may be a player who is counted already. */
static void count(roster *self, const member *who, int sign)
{
    if (!member_is_screen(who)) {
        return;
    }
    uint32_t change = (uint32_t)sign;
    self->list.screens += change;
    self->changed = true;
    if (!who->identity.name[0]) {
        self->unnamed_count += change;
        self->unnamed_players += is_player(who) ? change : 0;
    } else {
        self->list.player_total += is_player(who) ? change : 0;
        self->list.ready_total += who->ready ? change : 0;
    }
}

/* ---- Names ---- */

static member *holder_of(const roster *self, const char *name)
{
    uint64_t key = hash_text(HASH_START, name);
    for (table_node *node = NULL; (node = table_find(&self->names, key, node));) {
        member *who = ITEM_OF(node, member, by_name);
        if (strcmp(who->identity.name, name) == 0) {
            return who;
        }
    }
    return NULL;
}

/* "Ada", "Ada (2)", "Ada (3)"... */
static void number_name(char name[RS_NAME_SIZE], const member *who, uint32_t number)
{
    char suffix[sizeof " (4294967295)"] = "";
    if (number > 1) {
        utf8_append(suffix, sizeof suffix, " (");
        utf8_append_number(suffix, sizeof suffix, number + (number > MAX_NAMESAKES ? who->peer : 0),
                           1);
        utf8_append(suffix, sizeof suffix, ")");
    }
    name[0] = '\0';
    utf8_append(name, RS_NAME_SIZE - strlen(suffix), who->asked);
    utf8_append(name, RS_NAME_SIZE, suffix);
}

/* Takes the first name that is free, unless one before it has a holder who may be gone. Returns
 * that holder, or null. */
static member *try_naming(roster *self, member *who)
{
    char name[RS_NAME_SIZE];
    for (uint32_t number = 1;; number++) {
        number_name(name, who, number);
        member *holder = holder_of(self, name);
        if (!holder) {
            break;
        }
        if (!who->anonymous && holder->heard_ns <= who->joined_ns) {
            return holder;
        }
    }
    count(self, who, -1);
    utf8_append(who->identity.name, sizeof who->identity.name, name);
    table_add(&self->names, &who->by_name, hash_text(HASH_START, name));
    count(self, who, +1);
    return NULL;
}

naming roster_settle_name(roster *self, int64_t now_ns, int64_t patience_ns)
{
    member *who = ITEM_OF(self->unnamed.next, member, in_unnamed);
    list_remove(&who->in_unnamed);
    member *holder = try_naming(self, who);
    if (!holder) {
        return (naming){.named = who};
    }
    list_append(&self->unnamed, &who->in_unnamed);
    bool gone =
        now_ns - holder->heard_ns >= patience_ns && now_ns - who->joined_ns >= LEAST_UNNAMED_NS;
    return (naming){.gone = gone ? holder : NULL};
}

uint32_t roster_unnamed(const roster *self)
{
    return self->unnamed_count;
}

/* ---- Coming and going ---- */

member *roster_admit(roster *self, uint32_t peer, const msg_hello *hello, int64_t now_ns)
{
    member *who = calloc(1, sizeof *who);
    if (!who) {
        return NULL;
    }
    *who = (member){.identity.client_id = hello->client_id,
                    .joined_ns = now_ns,
                    .heard_ns = now_ns,
                    .peer = peer,
                    .role = hello->role,
                    .anonymous = !hello->name[0]};
    utf8_append(who->asked, sizeof who->asked, who->anonymous ? "screen " : hello->name);
    if (who->anonymous) {
        utf8_append_number(who->asked, sizeof who->asked, hello->client_id % 10000, 4);
    }
    list_append(&self->members, &who->in_roster);
    table_add(&self->clients, &who->by_client, hello->client_id);
    count(self, who, +1);
    if (member_is_screen(who) && try_naming(self, who)) {
        list_append(&self->unnamed, &who->in_unnamed);
    }
    return who;
}

void roster_release(roster *self, member *who)
{
    count(self, who, -1);
    list_remove(&who->in_roster);
    list_remove(&who->in_unnamed);
    table_remove(&self->clients, &who->by_client);
    if (who->identity.name[0]) {
        table_remove(&self->names, &who->by_name);
    }
    free(who);
}

member *roster_next(const roster *self, const member *after)
{
    list *node = after ? after->in_roster.next : self->members.next;
    return node == &self->members ? NULL : ITEM_OF(node, member, in_roster);
}

member *roster_find_client(const roster *self, uint64_t client_id)
{
    table_node *node = table_find(&self->clients, client_id, NULL);
    return node ? ITEM_OF(node, member, by_client) : NULL;
}

/* ---- Ready-up ---- */

void roster_set_ready(roster *self, member *who, bool ready)
{
    if (who->ready != ready && member_is_screen(who)) {
        count(self, who, -1);
        who->ready = ready;
        count(self, who, +1);
    }
}

void roster_clear_ready(roster *self)
{
    for (member *who = NULL;
         self->list.ready_total + self->unnamed_players > 0 && (who = roster_next(self, who));) {
        roster_set_ready(self, who, false);
    }
}

bool roster_all_ready(const roster *self, uint32_t min_players)
{
    return self->unnamed_players == 0 && self->list.ready_total == self->list.player_total &&
           self->list.ready_total >= min_players;
}

static void list_players(roster *self, bool ready)
{
    player_list *shown = &self->list;
    uint32_t total = ready ? shown->player_total : shown->player_total - shown->ready_total;
    for (member *who = NULL;
         shown->count < total && shown->count < RS_MAX_LISTED && (who = roster_next(self, who));) {
        if (is_player(who) && who->ready == ready && who->identity.name[0]) {
            rs_player *entry = &shown->players[shown->count++];
            memcpy(entry->name, who->identity.name, sizeof entry->name);
            entry->ready = ready;
        }
    }
}

const player_list *roster_list(const roster *self)
{
    return &self->list;
}

bool roster_publish(roster *self, int64_t now_ns)
{
    if (now_ns < roster_deadline(self)) {
        return false;
    }
    self->list.count = 0;
    list_players(self, false);
    list_players(self, true);
    self->changed = false;
    self->due_ns = now_ns + max_i64(GAP_NS, self->list.screens * GAP_PER_SCREEN_NS);
    return true;
}

int64_t roster_deadline(const roster *self)
{
    return self->changed ? self->due_ns : RS_NEVER;
}

/* ---- One member ---- */

uint32_t member_peer(const member *self)
{
    return self->peer;
}

const identity *member_identity(const member *self)
{
    return &self->identity;
}

const char *member_name(const member *self)
{
    return self->identity.name[0] ? self->identity.name : self->asked;
}

bool member_is_screen(const member *self)
{
    return self->role != RS_ROLE_CONTROLLER;
}

bool member_is_ready(const member *self)
{
    return self->ready;
}

bool member_holds_up_start(const member *self)
{
    return is_player(self) && !self->ready;
}

void member_hear(member *self, int64_t now_ns)
{
    self->heard_ns = now_ns;
}
