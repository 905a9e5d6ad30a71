/* Puts a match together from a file's sections and keys, and says which matches make sense. */
#ifndef SERVER_MATCH_MATCH_BUILDER_H
#define SERVER_MATCH_MATCH_BUILDER_H

#include "server/match/match_keys.h"

/* Start with `file` and `path`, and nothing else. A line number of 0 means none. */
typedef struct {
    match_file *file;
    const char *path;
    unsigned line; /* being read, which the caller sets; after a failure, the one at fault */
    problem cause;

    rs_phase *phase; /* the open section, unless that is [match] */
    unsigned match_line;
    unsigned phase_lines[RS_MAX_PHASES];
    unsigned key_lines[MATCH_KEY_COUNT]; /* in [match], and in the latest phase */
} match_builder;

bool match_builder_open_match(match_builder *self);
bool match_builder_open_phase(match_builder *self, const char *name);
bool match_builder_set(match_builder *self, const char *name, char *value);

/* The room is named after the path if the file has not named it. */
bool match_builder_finish(match_builder *self);

#endif
