/* Keeps users' text as text on its way to a log, a terminal, a window or a page. Pure. */
#ifndef SHARED_TEXT_ESCAPE_H
#define SHARED_TEXT_ESCAPE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room enough to escape any text of `size` bytes. */
#define TEXT_ESCAPED_SIZE(size) (4 * (size_t)(size))

bool text_is_utf8(const char *text);

/* Would this character steer a terminal, break a line or reorder what follows it? */
bool text_is_control(uint32_t codepoint);

/* Copies `text` with such characters, and bytes that are not UTF-8, written as \n, \x1b or
 * \u202e. What does not fit is cut between characters. Returns `out`. */
char *text_escape(char *out, size_t size, const char *text);

#endif
