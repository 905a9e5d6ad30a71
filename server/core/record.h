/* A room's match, as a value. A command or an edit works on a copy, which is stored and then shown.
 * Undo keeps earlier outlooks. */
#ifndef SERVER_CORE_RECORD_H
#define SERVER_CORE_RECORD_H

#include "server/core/edit.h"
#include "server/core/identity.h"
#include "shared/message.h"
#include "shared/wire.h"

typedef struct record record;

/* When a change is given, and when it is to take effect. */
typedef struct {
    int64_t given_ns;
    int64_t at_ns;
} timing;

/* A command that has moved the match, and can be undone. */
typedef struct {
    rs_command_type command;
    bool all_rooms;
    int64_t given_ns;
} undoable;

/* Null if memory has run out. */
record *record_create(const description *match, uint64_t run, int64_t now_ns);
record *record_copy(const record *other);
void record_destroy(record *self);

const timeline *record_timeline(const record *self);
const notice *record_notice(const record *self);
int64_t record_start(const record *self);
undoable record_undoable(const record *self); /* zeros if there is none */
bool record_bars(const record *self, race which, const identity *who);

/* These two are for a copy. After a refusal, destroy it. `words` gets the reason, or a note.
 * `first` is the player who leads the race at that time, or null. */
rs_result record_command(record *self, const msg_command *command, const identity *first,
                         timing when, char words[RS_TEXT_SIZE]);
rs_result record_edit(record *self, const description *match, timing when,
                      char reason[RS_TEXT_SIZE]);

/* Becomes `next`, which it destroys. True if the schedule is another one. */
bool record_update(record *self, record *next, int64_t now_ns);

/* Stops the match at `now_ns`, with its pending commands applied. Undo leaves it stopped. */
void record_freeze(record *self, int64_t now_ns);

/* Format 1 holds no schedule, so it is read into a copy of a record that has one. Reading format 2
 * replaces the whole record. Running out of memory is a fault. */
void record_layout_1(wire *w, record *self);
void record_layout(wire *w, record *self);

#endif
