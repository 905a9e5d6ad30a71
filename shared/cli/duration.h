/* Durations as people write them: 90, 90s, 1m30s, 1:30, 1:02:03, 1.5m, 1,5m, 50 min, 250ms. */
#ifndef SHARED_CLI_DURATION_H
#define SHARED_CLI_DURATION_H

#include <stdint.h>

/* Returns null, or why the text is not a duration from 0 to RS_MAX_LENGTH. */
const char *duration_parse(const char *text, int64_t *duration_ns);

/* The same, after an optional + or -. */
const char *duration_parse_signed(const char *text, int64_t *duration_ns);

typedef struct {
    char text[48];
} duration_text;

/* The shortest exact form, such as "1m30s", which duration_parse reads back. A negative duration
 * gets a sign. */
duration_text duration_format(int64_t duration_ns);

#endif
