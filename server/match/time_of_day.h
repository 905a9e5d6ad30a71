/* A time of day as people write it, with or without a date:
 *
 *     when = [date] (hour [mark minute [mark second]] ["h" | "am" | "pm"] | "noon" | "midnight")
 *
 * A mark is a colon, a point or an h: 19:30, 19.30, 19h30, 7:30 p.m., 2027-03-06 09:00. */
#ifndef SERVER_MATCH_TIME_OF_DAY_H
#define SERVER_MATCH_TIME_OF_DAY_H

#include "shared/cli/report.h"

#include <stdint.h>

#define DAY_SECONDS INT64_C(86400)

/* What a clock on the wall shows, in no zone yet. */
typedef struct {
    bool dated;
    int64_t seconds; /* from midnight; if it is dated, from midnight on 1 January 1970 */
} time_of_day;

bool time_of_day_parse(const char *text, time_of_day *when, problem *why);

typedef struct {
    char text[48];
} time_text;

/* "19:30" or "2027-03-06 09:00:15", which reads back. */
time_text time_of_day_format(time_of_day when);

/* "Saturday 06 March 2027, 09:00" */
time_text time_of_day_in_words(time_of_day when);

#endif
