#include "shared/cli/text.h"

#include "shared/utf8.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

size_t text_character_length(const char *text)
{
    uint32_t previous = 0;
    uint32_t next = 0;
    int32_t state = 0;
    size_t length = utf8_decode(text, UTF8_LONGEST, &previous);
    if (length == 0) {
        return *text != '\0';
    }
    for (size_t step = 0; (step = utf8_decode(text + length, UTF8_LONGEST, &next)) > 0;) {
        if (utf8proc_grapheme_break_stateful((int32_t)previous, (int32_t)next, &state)) {
            break;
        }
        length += step;
        previous = next;
    }
    return length;
}

size_t text_columns_of(const char *text, size_t length)
{
    size_t columns = 0;
    for (size_t at = 0; at < length;) {
        uint32_t codepoint = 0;
        size_t step = utf8_decode(text + at, length - at, &codepoint);
        columns += step > 0 ? (size_t)utf8proc_charwidth((int32_t)codepoint) : 1;
        at += step > 0 ? step : 1;
    }
    return columns;
}

size_t text_columns(const char *text)
{
    return text_columns_of(text, strlen(text));
}

static void drop_split_character(char *text)
{
    size_t start = strlen(text);
    while (start > 0 && ((unsigned char)text[--start] & 0xc0) == 0x80) {
    }
    if (!text_is_utf8(text + start)) {
        text[start] = '\0';
    }
}

void text_append(char *out, size_t size, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    text_append_list(out, size, format, values);
    va_end(values);
}

void text_append_list(char *out, size_t size, const char *format, va_list values)
{
    size_t used = strlen(out);
    int wanted = vsnprintf(out + used, size - used, format, values);
    if (wanted > 0 && (size_t)wanted >= size - used) {
        drop_split_character(out + used);
    }
}
