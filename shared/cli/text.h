/* Text for the programs: what needs stdio or Unicode's tables. */
#ifndef SHARED_CLI_TEXT_H
#define SHARED_CLI_TEXT_H

#include "shared/text/escape.h"

#include <stdarg.h>

/* The bytes of the first character as a reader sees it: a letter with its accents, or a flag. */
size_t text_character_length(const char *text);

/* The terminal columns that escaped text takes, or its first `length` bytes. */
size_t text_columns(const char *text);
size_t text_columns_of(const char *text, size_t length);

/* Adds to the string in `out`. What does not fit is cut between characters. */
void text_append(char *out, size_t size, const char *format, ...)
    __attribute__((format(printf, 3, 4)));
void text_append_list(char *out, size_t size, const char *format, va_list values)
    __attribute__((format(printf, 3, 0)));

#endif
