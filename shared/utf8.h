/* The little text handling that the library needs, without stdio. */
#ifndef SHARED_UTF8_H
#define SHARED_UTF8_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Well formed, and without a NUL. */
bool utf8_valid(const char *text, size_t length);

/* Copies all of a valid text, or nothing. A null text is an empty one. */
bool utf8_copy(char *out, size_t size, const char *text);

/* Add to the string in `out`, stopping before a character that does not fit or is not valid. */
void utf8_append(char *out, size_t size, const char *text);
void utf8_append_number(char *out, size_t size, uint64_t number, int min_digits);

#endif
