/* roundsync-ctl's command line. */
#ifndef CLIENT_CTL_OPTIONS_H
#define CLIENT_CTL_OPTIONS_H

#include "roundsync.h"

typedef enum {
    TASK_NONE,
    TASK_STEER,
    TASK_STATUS,
    TASK_ROOMS,
    TASK_DESK
} ctl_task;

/* It points into itself, so it cannot be copied. */
typedef struct {
    const char *server;
    const char *room;
    const char *key;
    bool json;
    ctl_task task;
    rs_command command;
    char argument[RS_TEXT_SIZE];
} ctl_options;

/* Bad usage ends the program. */
void ctl_options_parse(ctl_options *options, char **argv);

#endif
