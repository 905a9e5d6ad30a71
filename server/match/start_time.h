/* When a match with a time of day starts. Times here are on the wall clock: nanoseconds from 1970.
 *
 * Zones are GLib's, since the C library has one for the whole process and takes a misspelt one
 * for UTC. */
#ifndef SERVER_MATCH_START_TIME_H
#define SERVER_MATCH_START_TIME_H

#include "roundsync.h"
#include "server/match/time_of_day.h"

#include <glib.h>

typedef struct {
    time_of_day when;
    GTimeZone *zone;
} start_time;

/* A null `name` means the server's. The caller drops it with g_time_zone_unref. */
GTimeZone *start_time_zone(const char *name, problem *why);

/* Without a date, it is the last such time of day if that was under 12 hours before `now_ns` and
 * the match would still be running, so that a server that is launched late joins the rotation.
 * Otherwise it is the next one. */
int64_t start_time_choose(const start_time *start, const rs_match *match, int64_t now_ns);

/* Does the start fall within a second of `wall_ns`, on some day or on its own? */
bool start_time_fits(const start_time *start, int64_t wall_ns);

/* What the zone's clocks show then. */
time_of_day start_time_local(const start_time *start, int64_t wall_ns);

typedef struct {
    char text[192];
} start_text;

/* "Saturday 06 March 2027, 09:00 in Europe/Berlin (UTC+01:00)" */
start_text start_time_in_words(const start_time *start, int64_t wall_ns);

#endif
