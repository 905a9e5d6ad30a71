/* What each of the operator's commands, and an edit, does to where a match stands. */
#ifndef SERVER_CORE_STEER_H
#define SERVER_CORE_STEER_H

#include "shared/message.h"

/* All that commands change in a match. Left alone, the rest of it follows from this. */
typedef struct {
    anchor point;
    uint32_t rounds;     /* as the operator wants them */
    uint32_t last_round; /* the one in which it was told to finish; 0 if it was not */
} outlook;

/* What a command is worked out from, besides the outlook. */
typedef struct {
    const schedule *schedule; /* its number of rounds is not looked at */
    int64_t start_ns;         /* for RS_START_AT */
    uint64_t fresh_run;       /* one that has not been used... */
    uint32_t fresh_opening;   /* ...and likewise */
    const char *refusal;      /* set where the result alone does not say why */
} steering;

/* `base` with the outlook's number of rounds. It shares the phases. */
schedule outlook_schedule(const outlook *self, const schedule *base);

outlook outlook_at(outlook self, const schedule *base, int64_t server_ns);

/* The beginning of a match that nobody has touched. */
anchor steer_beginning(const steering *with, int64_t at_ns);

/* Applies the command at the outlook's own time. After a refusal, throw the outlook away. */
rs_result steer_command(outlook *self, steering *with, const msg_command *command);

/* Carries an outlook from the schedule `old` over to with->schedule, and to this many rounds.
 * False if its phase is not there. */
bool steer_edit(outlook *self, const schedule *old, const steering *with, uint32_t rounds);

#endif
