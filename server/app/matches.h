/* The matches that the command line asks for, one for each room. */
#ifndef SERVER_APP_MATCHES_H
#define SERVER_APP_MATCHES_H

#include "server/app/journal.h"
#include "server/app/options.h"
#include "server/match/match_file.h"

/* Returns the match_files in order, for the caller to drop with g_ptr_array_unref; or null. It
 * waits for the disk, and may be called on any one thread at a time. */
GPtrArray *matches_load(const server_options *options, problem *why);

/* For --check. */
void matches_print(const GPtrArray *files);

void matches_tell_ambiguities(const GPtrArray *files, journal *log);

#endif
