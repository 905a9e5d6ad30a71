/* Who is in a room, under which name, and who is ready.
 *
 * A name is a player. A newcomer whose name is taken may be the same player back after a crash, or
 * another of that name. It stays unnamed until the holder is either heard from or found to be gone.
 */
#ifndef SERVER_CORE_ROSTER_H
#define SERVER_CORE_ROSTER_H

#include "server/core/identity.h"
#include "shared/message.h"

typedef struct roster roster;
typedef struct member member;

roster *roster_create(void);
void roster_destroy(roster *self); /* with its members */

/* Null if memory has run out. */
member *roster_admit(roster *self, uint32_t peer, const msg_hello *hello, int64_t now_ns);
void roster_release(roster *self, member *who);

/* The first if `after` is null; null at the end. */
member *roster_next(const roster *self, const member *after);
member *roster_find_client(const roster *self, uint64_t client_id);

typedef struct {
    member *named; /* its name has just been settled */
    member *gone;  /* it holds a name that is wanted, and has been silent for `patience_ns` */
} naming;

/* Looks at each unnamed member in turn, one for each call. */
naming roster_settle_name(roster *self, int64_t now_ns, int64_t patience_ns);
uint32_t roster_unnamed(const roster *self);

void roster_set_ready(roster *self, member *who, bool ready);
void roster_clear_ready(roster *self);
bool roster_all_ready(const roster *self, uint32_t min_players);

/* Its totals are current, and its names as last published. */
const player_list *roster_list(const roster *self);

/* True if there is news for the screens. */
bool roster_publish(roster *self, int64_t now_ns);
int64_t roster_deadline(const roster *self);

uint32_t member_peer(const member *self);
const identity *member_identity(const member *self);
const char *member_name(const member *self); /* while unnamed, the one that it asked for */
bool member_is_screen(const member *self);
bool member_is_ready(const member *self);
bool member_holds_up_start(const member *self);
void member_hear(member *self, int64_t now_ns);

#endif
