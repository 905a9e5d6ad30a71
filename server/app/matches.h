/* The matches that the command line asks for, one for each room. */
#ifndef SERVER_APP_MATCHES_H
#define SERVER_APP_MATCHES_H

#include "server/app/options.h"
#include "server/match/match_file.h"

typedef struct {
    match_file *files[RS_MAX_ROOMS];
    size_t count;
} matches;

/* Call matches_free whether or not it succeeds. */
bool matches_load(matches *self, const server_options *options, problem *why);
void matches_free(matches *self);

void matches_print(const matches *self);

/* `wall_ns` is the wall clock at server time zero. */
rs_result matches_open_rooms(const matches *self, rs_authority *authority, int64_t wall_ns);

#endif
