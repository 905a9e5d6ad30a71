/* The values in a match file. Each function that fails says why, and how to mend it. One that
 * reads a duration may succeed and still say how else that may be meant. */
#ifndef SERVER_MATCH_MATCH_VALUE_H
#define SERVER_MATCH_MATCH_VALUE_H

#include "roundsync.h"
#include "server/match/time_of_day.h"

bool match_value_flag(const char *value, bool *flag, problem *why);
bool match_value_buzzer(const char *value, rs_phase *phase, problem *why);
bool match_value_direction(const char *value, bool *counts_up, problem *why);
bool match_value_count(const char *value, uint32_t least, uint32_t most, uint32_t *count,
                       problem *why);
bool match_value_duration(const char *value, int64_t least_ns, int64_t *duration_ns, problem *why);
bool match_value_warnings(char *value, int64_t warn_ns[RS_MAX_WARNINGS], problem *why);
bool match_value_colour(const char *value, uint32_t *colour, problem *why);
bool match_value_start(const char *value, rs_start *start, time_of_day *when, problem *why);
bool match_value_end(const char *value, rs_end *end, problem *why);

const char *match_value_start_name(rs_start start); /* null for RS_START_AT */
const char *match_value_end_name(rs_end end);

#endif
