/* One command or edit, worked out in every room that it concerns, and then made or dropped whole.
 */
#ifndef SERVER_CORE_CHANGE_H
#define SERVER_CORE_CHANGE_H

#include "server/core/rooms.h"

typedef struct {
    char room[RS_NAME_SIZE];
    msg_command command;  /* RS_COMMAND_RELOAD for an edit, with `all_rooms` if it lists them all */
    description *matches; /* an edit's; owned */
    size_t count;
} change;

/* Whatever the result, call change_free afterwards. */
rs_result change_from_matches(change *self, const rs_match *const *matches, size_t count,
                              int64_t now_ns);
void change_free(change *self);

/* When the commands that are pending in its rooms will all have taken effect. */
int64_t change_last_effect(const change *self, const rooms *all, int64_t now_ns);

/* Leaves the rooms as they are, with a draft each. `words` gets the reason, or a note. */
rs_result change_draft(const change *self, const rooms *all, timing when, char words[RS_TEXT_SIZE]);

/* After a draft that was not refused. */
void change_end(const change *self, rooms *all, bool adopt, int64_t now_ns);

#endif
