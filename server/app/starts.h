/* Turns a match file's time of day into a server time, and says in the log which was chosen. */
#ifndef SERVER_APP_STARTS_H
#define SERVER_APP_STARTS_H

#include "server/app/journal.h"
#include "server/match/match_file.h"

/* Sets the match's start_ns, and returns whether that is new to its room. A room keeps the start
 * that it has while the file's time still fits it, so that 09:00 does not become tomorrow's. */
bool starts_settle(match_file *file, const rs_authority *authority);

/* A restore takes every edit but that of a start, which is a server time. This gives it those.
 * The outcome comes as a reload's does. */
void starts_follow(const GPtrArray *files, rs_authority *authority);

void starts_tell(const match_file *file, const rs_authority *authority, journal *log);

#endif
