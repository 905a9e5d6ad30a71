/* Durations as people write them:
 *
 *     duration = clock ["h" | "m"] | ["pt"] {number unit} [number]
 *
 * A clock is 1:30 or 1:02:03. Units get smaller, and a last number without one takes the next,
 * or seconds if it is alone: 1h30, 1'30, 1,5 min, 2:45h, PT5M, 1 hour and 5 minutes. */
#ifndef SHARED_CLI_DURATION_H
#define SHARED_CLI_DURATION_H

#include "shared/cli/report.h"

#include <stdint.h>

/* Returns null, or why the text is not a duration from 0 to RS_MAX_LENGTH. */
const char *duration_parse(const char *text, int64_t *duration_ns);

/* The same, after an optional + or -. */
const char *duration_parse_signed(const char *text, int64_t *duration_ns);

/* Is it read as a decimal but may be meant as on a clock, like 1.30? `readings` then names both. */
bool duration_is_ambiguous(const char *text, problem *readings);

typedef struct {
    char text[64];
} duration_text;

/* Both are exact, and duration_parse_signed reads them back: "1m30s", "1 minute 30 seconds". */
duration_text duration_format(int64_t duration_ns);
duration_text duration_in_words(int64_t duration_ns);

#endif
