/* The first step in reading a number, a time or an address that someone has typed or pasted. */
#ifndef SHARED_CLI_TYPED_H
#define SHARED_CLI_TYPED_H

#include <stdbool.h>
#include <stdint.h>

#define TYPED_DIGITS "0123456789"

/* Returns the text in lower case and without blanks around it, for the caller to free. Each
 * digit, space, dash and apostrophe is its ASCII one. Null if the text is not UTF-8. */
char *typed_fold(const char *text);

/* False unless the text is a whole number from `least` to `most`. */
bool typed_number(const char *text, int64_t least, int64_t most, int64_t *number);

/* If `word` comes next, moves past it. */
bool typed_take(const char **at, const char *word);

void typed_skip_blanks(const char **at);

#endif
