/* Reads a match file, as docs/match-file.md describes it. */
#ifndef SERVER_MATCH_MATCH_FILE_H
#define SERVER_MATCH_MATCH_FILE_H

#include "server/match/match_data.h"

#define MATCH_FILE_MAX_SIZE ((size_t)1 << 20)
#define MATCH_FILE_MAX_LINE 4096

/* On failure it is null, and `why` reads "FILE:LINE: cause", or "FILE: cause" if no one line is at
 * fault. */
match_file *match_file_load(const char *path, problem *why);

/* The same from memory: `path` only names the file in errors, and the room by default. */
match_file *match_file_parse(const char *path, const char *bytes, size_t length, problem *why);

#endif
