/* What the sections and keys of a match file mean, and which matches make sense. */
#ifndef SERVER_MATCH_MATCH_BUILDER_H
#define SERVER_MATCH_MATCH_BUILDER_H

#include "server/match/match_file.h"

typedef enum {
    MATCH_KEY_ROOM,
    MATCH_KEY_TITLE,
    MATCH_KEY_ROUNDS,
    MATCH_KEY_START,
    MATCH_KEY_MIN_PLAYERS,
    MATCH_KEY_LABEL,
    MATCH_KEY_LENGTH,
    MATCH_KEY_WARN,
    MATCH_KEY_END,
    MATCH_KEY_ONCE,
    MATCH_KEY_BETWEEN,
    MATCH_KEY_BUZZER,
    MATCH_KEY_COUNT
} match_key;

/* Start with `file`, zeroed, and nothing else. A line number of 0 means none. */
typedef struct {
    match_file *file;
    unsigned line; /* being read, which the caller sets; after a failure, the one at fault */
    problem cause;

    rs_phase *phase; /* the open section, unless that is [match] */
    unsigned match_line;
    unsigned phase_lines[RS_MAX_PHASES];
    unsigned key_lines[MATCH_KEY_COUNT]; /* in the open section */
} match_builder;

bool match_builder_open_match(match_builder *self);
bool match_builder_open_phase(match_builder *self, const char *name);
bool match_builder_set(match_builder *self, const char *name, char *value);

/* The room is named after `path` if the file has not named it. */
bool match_builder_finish(match_builder *self, const char *path);

#endif
