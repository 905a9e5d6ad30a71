/* roundsync-ctl's command line. */
#ifndef CLIENT_CTL_OPTIONS_H
#define CLIENT_CTL_OPTIONS_H

#include "roundsync.h"

typedef struct {
    const char *server;
    const char *room;
    const char *key;
    bool json;
    rs_command_type command; /* RS_COMMAND_LIST for `status` */
    int64_t value;
    char text[RS_TEXT_SIZE];
} ctl_options;

/* Bad usage ends the program. */
ctl_options ctl_options_parse(char **argv);

#endif
