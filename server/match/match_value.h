/* The values in a match file. Each function that fails says why, and how to mend it. */
#ifndef SERVER_MATCH_MATCH_VALUE_H
#define SERVER_MATCH_MATCH_VALUE_H

#include "roundsync.h"
#include "shared/cli/report.h"

bool match_value_is_quoted(const char *text);

/* Takes the quotes off in place, and returns what followed them, or null. */
char *match_value_unquote(char *quoted, problem *why);

/* Is `text` empty but for blanks and a comment? */
bool match_value_is_comment(char *text);

/* Takes quotes and a trailing comment off in place. `free_text` may itself hold ; and #. */
bool match_value_unwrap(char *value, bool free_text, problem *why);

bool match_value_text(const char *value, char *out, size_t size, problem *why);
bool match_value_flag(const char *value, bool *flag, problem *why);
bool match_value_count(const char *value, uint32_t least, uint32_t most, uint32_t *count,
                       problem *why);
bool match_value_duration(const char *value, int64_t *duration_ns, problem *why);
bool match_value_warnings(char *value, int64_t warn_ns[RS_MAX_WARNINGS], problem *why);
bool match_value_start(const char *value, rs_start *start, int64_t *of_day_ns, problem *why);
bool match_value_end(const char *value, rs_end *end, problem *why);

const char *match_value_start_name(rs_start start); /* null for RS_START_AT */
const char *match_value_end_name(rs_end end);

#endif
