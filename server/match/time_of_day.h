/* Starts such as 19:30, in the local time zone. */
#ifndef SERVER_MATCH_TIME_OF_DAY_H
#define SERVER_MATCH_TIME_OF_DAY_H

#include "roundsync.h"

/* Reads 19:30, 19:30:15, 7:30 pm or 7 pm as the time from midnight. */
bool time_of_day_parse(const char *text, int64_t *of_day_ns);

/* The time from `wall_ns` to the match's start. It is negative if the last such time of day was
 * under 12 hours ago and the match would still be running, so that a server that is launched late
 * joins the rotation. Otherwise it leads to the next one. */
int64_t time_of_day_start(const rs_match *match, int64_t start_of_day_ns, int64_t wall_ns);

#endif
