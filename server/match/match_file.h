/* Reads a match file, as docs/match-file.md describes it. */
#ifndef SERVER_MATCH_MATCH_FILE_H
#define SERVER_MATCH_MATCH_FILE_H

#include "roundsync.h"
#include "shared/cli/report.h"

#define MATCH_FILE_MAX_SIZE    ((size_t)1 << 20)
#define MATCH_FILE_MAX_LINE    4096
#define MATCH_FILE_MAX_PLAYERS 1000000

/* It points into itself, so it cannot be copied. */
typedef struct {
    rs_match match;
    int64_t start_of_day_ns; /* for RS_START_AT: the local time of day, from midnight */

    char room[RS_NAME_SIZE];
    char title[RS_LABEL_SIZE];
    rs_phase phases[RS_MAX_PHASES];
    char names[RS_MAX_PHASES][RS_NAME_SIZE];
    char labels[RS_MAX_PHASES][RS_LABEL_SIZE];
} match_file;

/* The caller frees the result with free(). On failure it is null, and `why` reads
 * "FILE:LINE: cause", or "FILE: cause" if no one line is at fault. */
match_file *match_file_load(const char *path, problem *why);

/* The same without I/O: `path` only names the file in errors, and the room by default. */
match_file *match_file_parse(const char *path, const char *bytes, size_t length, problem *why);

#endif
