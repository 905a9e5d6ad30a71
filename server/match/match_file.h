/* Reads a match file, as docs/match-file.md describes it. */
#ifndef SERVER_MATCH_MATCH_FILE_H
#define SERVER_MATCH_MATCH_FILE_H

#include "roundsync.h"
#include "server/match/start_time.h"

#define MATCH_FILE_MAX_SIZE    ((size_t)1 << 20)
#define MATCH_FILE_MAX_LINE    4096
#define MATCH_FILE_MAX_PLAYERS 1000000

typedef struct {
    rs_match match;          /* less its start_ns, which depends on when it is asked */
    start_time start;        /* for RS_START_AT */
    const char *zone;        /* as the file names it, or null */
    const char *room_source; /* "FILE:LINE", or "FILE" */
    const char *start_source;
    GPtrArray *doubts; /* "FILE:LINE: ..." for each value that may be meant otherwise */

    rs_phase *phases;
    GStringChunk *texts;
} match_file;

/* On failure it is null, and `why` reads "FILE:LINE: cause", or "FILE: cause" if no one line is at
 * fault. */
match_file *match_file_load(const char *path, problem *why);

/* The same from memory: `path` only names the file in errors, and the room by default. */
match_file *match_file_parse(const char *path, const char *bytes, size_t length, problem *why);

/* With no room and no phases yet. */
match_file *match_file_new(void);
void match_file_free(match_file *file);

#endif
