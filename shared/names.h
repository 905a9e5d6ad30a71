/* Commands and states, as they are typed, logged and written in JSON. */
#ifndef SHARED_NAMES_H
#define SHARED_NAMES_H

#include "roundsync.h"

/* A time-out is typed as "pause" with a duration, and so shares that name. */
const char *command_name(rs_command_type type);

const char *state_name(rs_state state);

#endif
