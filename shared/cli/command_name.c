#include "shared/cli/command_name.h"

#include <strings.h>

static const char *const NAMES[] = {
    [RS_COMMAND_START] = "start",     [RS_COMMAND_PAUSE] = "pause",
    [RS_COMMAND_RESUME] = "resume",   [RS_COMMAND_ADD] = "add",
    [RS_COMMAND_NEXT] = "next",       [RS_COMMAND_RESET] = "reset",
    [RS_COMMAND_MESSAGE] = "message", [RS_COMMAND_READY] = "ready",
    [RS_COMMAND_UNREADY] = "unready", [RS_COMMAND_BUZZ] = "buzz",
    [RS_COMMAND_LIST] = "status",     [RS_COMMAND_ROOMS] = "rooms",
    [RS_COMMAND_SET] = "set",         [RS_COMMAND_GOTO] = "goto",
    [RS_COMMAND_BACK] = "back",       [RS_COMMAND_UNDO] = "undo",
    [RS_COMMAND_FINISH] = "finish",   [RS_COMMAND_ROUNDS] = "rounds",
    [RS_COMMAND_TIMEOUT] = "pause",   [RS_COMMAND_REOPEN] = "reopen",
    [RS_COMMAND_RELOAD] = "reload",
};

const char *command_name(rs_command_type type)
{
    return type >= RS_COMMAND_START && type <= RS_COMMAND_RELOAD ? NAMES[type] : "unknown";
}

rs_command_type command_named(const char *name)
{
    for (rs_command_type type = RS_COMMAND_START; type <= RS_COMMAND_BUZZ; type++) {
        if (strcasecmp(name, NAMES[type]) == 0) {
            return type;
        }
    }
    return 0;
}
