/* Keeps users' text as text on its way to a log, a terminal or a window. */
#ifndef SHARED_CLI_TEXT_H
#define SHARED_CLI_TEXT_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Room enough to escape any text of `size` bytes. */
#define TEXT_ESCAPED_SIZE(size) (4 * (size_t)(size))

bool text_is_utf8(const char *text);

/* Would this character steer a terminal, break a line or reorder what follows it? */
bool text_is_control(int32_t codepoint);

/* Copies `text` with such characters, and bytes that are not UTF-8, written as \n, \x1b or
 * \u202e. What does not fit is cut between characters. Returns `out`. */
char *text_escape(char *out, size_t size, const char *text);

/* The terminal columns that escaped text takes. */
size_t text_columns(const char *text);

/* Adds to the string in `out`. What does not fit is cut between characters. */
void text_append(char *out, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void text_append_list(char *out, size_t size, const char *format, va_list values)
    __attribute__((format(printf, 3, 0)));

#endif
