#include "shared/names.h"

const char *command_name(rs_command_type type)
{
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
    return type >= RS_COMMAND_START && type <= RS_COMMAND_RELOAD ? NAMES[type] : "unknown";
}

const char *state_name(rs_state state)
{
    static const char *const NAMES[] = {
        [RS_STATE_WAITING] = "waiting",   [RS_STATE_RUNNING] = "running",
        [RS_STATE_PAUSED] = "paused",     [RS_STATE_HELD] = "held",
        [RS_STATE_OVERTIME] = "overtime", [RS_STATE_FINISHED] = "finished",
    };
    return NAMES[state];
}
