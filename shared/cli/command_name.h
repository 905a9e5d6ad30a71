/* The commands, as they are typed and logged. */
#ifndef SHARED_CLI_COMMAND_NAME_H
#define SHARED_CLI_COMMAND_NAME_H

#include "roundsync.h"

const char *command_name(rs_command_type type);

/* 0 if there is no such command. */
rs_command_type command_named(const char *name);

#endif
