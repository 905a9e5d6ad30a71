/* Commands as they are typed to roundsync-ctl and to the JSON client, and as the log shows them. */
#ifndef SHARED_CLI_TYPED_COMMAND_H
#define SHARED_CLI_TYPED_COMMAND_H

#include "roundsync.h"
#include "shared/cli/report.h"

#define TYPED_ALL_ROOMS "--all-rooms"

/* 0 if there is no such command. */
rs_command_type typed_command_named(const char *name);

/* Fills in the value and the text of a command whose type is set. Its text points into `argument`.
 * A duration that may be meant otherwise is reported. */
bool typed_command_argument(rs_command *command, const char *argument, problem *why);

/* A whole line, which is edited in place. A blank one gives the type 0. TYPED_ALL_ROOMS may begin
 * it, or end any but a message. */
bool typed_command_line(char *line, rs_command *command, problem *why);

typedef struct {
    char text[RS_NAME_SIZE + 64];
} command_text;

/* As it would be typed, such as "add 3m" or "goto 2 pairings". A message's text is left out. */
command_text typed_command_format(rs_command_type type, int64_t value, const char *text);

#endif
