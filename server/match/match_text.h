/* Turns a file, as any editor may have saved it, into plain lines. */
#ifndef SERVER_MATCH_MATCH_TEXT_H
#define SERVER_MATCH_MATCH_TEXT_H

#include "shared/cli/report.h"

#include <stddef.h>

/* Returns UTF-8 with \n between the lines, for the caller to free. On failure it returns null and
 * sets `line` to the one at fault. */
char *match_text_decode(const char *bytes, size_t length, unsigned *line, problem *why);

/* Both know the blanks that word processors and web pages leave, and byte-order marks. */
char *match_text_skip_blanks(char *text);
char *match_text_trim(char *text);

#endif
