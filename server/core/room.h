/* One room: its match, its roster and its buzzer put together, and what its members are told. */
#ifndef SERVER_CORE_ROOM_H
#define SERVER_CORE_ROOM_H

#include "server/core/buzzer.h"
#include "server/core/outbox.h"
#include "server/core/roster.h"
#include "server/core/timers.h"
#include "shared/list.h"
#include "shared/queue.h"

typedef struct room room;

/* Where all the rooms of an authority put what they have to say, and when they are next due. */
typedef struct {
    outbox *outbox;
    queue *events;
    timers timers;
    list behind; /* rooms that have phases to announce, once the events have been taken */
} room_outlets;

/* What a room asks of the authority. */
typedef struct {
    msg_command command; /* of type 0 if there is none */
    const char *sender;
    bool save;
} room_wishes;

/* Null if memory has run out. */
room *room_create(room_outlets *outlets, const description *match, uint64_t run, int64_t now_ns);
void room_destroy(room *self);

/* Announces the rankings that are not final yet. */
void room_close(room *self, int64_t now_ns);

const char *room_name(const room *self);
const char *room_source(const room *self);
const record *room_record(const room *self);
const roster *room_roster(const room *self);

/* ---- Members ---- */

member *room_admit(room *self, uint32_t peer, const msg_hello *hello, int64_t now_ns);
void room_release(room *self, member *who, int64_t now_ns);
void room_set_ready(room *self, member *who, bool ready, int64_t now_ns);
rs_result room_press(room *self, const member *who, incoming_press in);

/* Tells the players that the start for which they are ready could not be stored. */
void room_miss_start(const room *self);

/* See rs_authority_doubt. */
int64_t room_doubt(const room *self);
void room_set_doubt(room *self, int64_t doubt_ns);

/* Fills in what concerns the room and this member. False if there is nothing to say. */
bool room_write(const room *self, const member *to, owed what, int64_t now_ns, message *out);

/* ---- Changes. Each makes a draft, which is saved with the room and shows once it is adopted. ----
 */

rs_result room_draft_command(room *self, const msg_command *command, timing when,
                             char reason[RS_TEXT_SIZE]);
rs_result room_draft_edit(room *self, const description *match, timing when,
                          char reason[RS_TEXT_SIZE]);

/* Adopts the draft, or throws it away. False if there is none. */
bool room_end_draft(room *self, bool adopt, int64_t now_ns);

void room_save(wire *w, const room *self);

/* Takes over the record, and the buzzer unless that is null. */
void room_restore(room *self, record *match, buzzer *presses, int64_t doubt_ns, int64_t now_ns);

/* ---- Timers ---- */

/* A room whose timers are to be run, or null. */
room *room_next_due(const room_outlets *outlets, int64_t now_ns);

/* `patience_ns` is the longest that a live client is silent. */
room_wishes room_run_timers(room *self, int64_t now_ns, int64_t patience_ns);

/* Announces more of the phases that had to wait. */
void room_catch_up(room_outlets *outlets, int64_t now_ns);

#endif
