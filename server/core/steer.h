/* What each of the operator's commands does to where a match stands. */
#ifndef SERVER_CORE_STEER_H
#define SERVER_CORE_STEER_H

#include "server/core/outlook.h"
#include "shared/message.h"

/* What a command is worked out from, besides the outlook. */
typedef struct {
    const schedule *schedule; /* its number of rounds is not looked at */
    int64_t start_ns;         /* for RS_START_AT */
    uint64_t fresh_run;       /* one that has not been used... */
    uint32_t fresh_opening;   /* ...and likewise */
    const char *refusal;      /* set where the result alone does not say why */
} steering;

/* Applies the command at the outlook's own time. After a refusal, throw the outlook away. */
rs_result steer_command(outlook *self, steering *with, const msg_command *command);

#endif
