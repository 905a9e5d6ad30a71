/* The JSON client's stdin: one command a line. */
#ifndef CLIENT_APP_JSON_COMMANDS_H
#define CLIENT_APP_JSON_COMMANDS_H

#include "client/app/input.h"
#include "client/app/session.h"
#include "shared/cli/survey.h"

#define JSON_LINE_SIZE 1024

/* Start from zeros, with the first two fields filled in. */
typedef struct {
    session *link;
    input from;

    char line[JSON_LINE_SIZE];
    size_t line_length; /* counts on past the buffer, when a line is too long */

    rs_reading seen;     /* the latest that the script has been told of */
    unsigned unanswered; /* of this client's own commands */
    int64_t accepted_ns; /* when the latest was; 0 once it has taken effect */

    survey *rooms;
    unsigned rooms_wanted;
} json_commands;

/* Call it when stdin is readable. */
void json_commands_read(json_commands *self);

/* Prints the answer to a command. */
void json_commands_hear(json_commands *self, const rs_event *event);

/* Call it with each reading that has been printed. Returns when to come back. */
int64_t json_commands_follow(json_commands *self, const rs_reading *reading);

void json_commands_close(json_commands *self);

#endif
