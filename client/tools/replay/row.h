/* One line of a recording. */
#ifndef CLIENT_TOOLS_REPLAY_ROW_H
#define CLIENT_TOOLS_REPLAY_ROW_H

#include "client/clock/tracker.h"
#include "shared/cli/report.h"

typedef struct {
    enum {
        ROW_BLANK,
        ROW_READING,
        ROW_EXCHANGE
    } kind;
    int64_t local_ns; /* for a reading */
    exchange stamps;
} row;

/* `line` has no newline. It is cut up in place. */
bool row_parse(char *line, row *out, problem *why);

#endif
