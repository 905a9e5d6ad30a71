/* --results: appends each race's ranking to a CSV file, from another thread. */
#ifndef SERVER_APP_RESULTS_H
#define SERVER_APP_RESULTS_H

#include "roundsync.h"
#include "shared/cli/report.h"

typedef struct results results;

/* Null if the file cannot be written, or holds something else. */
results *results_open(const char *path, problem *why);

/* Writes the rankings that are not final yet, too. False if any row could not be written. */
bool results_close(results *self);

/* Takes any of the authority's events. */
void results_hear(results *self, const rs_event *event);

#endif
