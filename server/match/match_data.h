/* What a match file holds, once it has been read. */
#ifndef SERVER_MATCH_MATCH_DATA_H
#define SERVER_MATCH_MATCH_DATA_H

#include "roundsync.h"
#include "server/match/start_time.h"

typedef struct {
    rs_match match;          /* less its start_ns, which depends on when it is asked */
    start_time start;        /* for RS_START_AT */
    const char *zone;        /* as the file names it, or null */
    const char *room_source; /* "FILE:LINE", or "FILE" */
    const char *start_source;
    GPtrArray *ambiguities; /* "FILE:LINE: ..." for each value that may be meant otherwise */

    rs_phase *phases;
    GStringChunk *texts;
} match_file;

/* With no room and no phases yet. */
match_file *match_file_new(void);
void match_file_free(match_file *file);

/* Checks a text of fewer than `size` bytes, and keeps it with the file. */
bool match_keep_text(match_file *file, const char *text, size_t size, const char **kept,
                     problem *why);

#endif
