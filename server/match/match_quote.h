/* Quotes and comments in a match file. */
#ifndef SERVER_MATCH_MATCH_QUOTE_H
#define SERVER_MATCH_MATCH_QUOTE_H

#include "shared/cli/report.h"

typedef enum {
    VALUE_PLAIN,
    VALUE_FREE_TEXT, /* may itself hold ; and # */
    VALUE_COLOUR     /* may begin with # */
} value_kind;

bool match_quote_opens(const char *text);

/* Takes the quotes off in place, and returns what followed them, or null. */
char *match_quote_remove(char *quoted, problem *why);

/* Is `text` empty but for blanks and a comment? */
bool match_quote_is_comment(char *text);

/* Takes quotes and a trailing comment off in place. */
bool match_quote_unwrap(char *value, value_kind kind, problem *why);

#endif
