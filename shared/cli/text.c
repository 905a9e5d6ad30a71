#include "shared/cli/text.h"

#include <stdio.h>
#include <string.h>
#include <utf8proc.h>

/* Returns the next character's length. A byte that is not UTF-8 has length 1 and codepoint -1. */
static size_t next_character(const char *text, int32_t *codepoint)
{
    utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)text,
                                               (utf8proc_ssize_t)strnlen(text, 4), codepoint);
    return length > 0 ? (size_t)length : 1;
}

bool text_is_utf8(const char *text)
{
    int32_t codepoint = 0;
    while (*text && codepoint >= 0) {
        text += next_character(text, &codepoint);
    }
    return codepoint >= 0;
}

bool text_is_control(int32_t codepoint)
{
    utf8proc_category_t category = utf8proc_category(codepoint);
    bool sets_direction = (codepoint >= 0x202a && codepoint <= 0x202e) ||
                          (codepoint >= 0x2066 && codepoint <= 0x2069);
    return sets_direction || category == UTF8PROC_CATEGORY_CC || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

/* Writes how the first character of `text` is shown, and returns that character's length. */
static size_t show_character(char *shown, size_t size, const char *text)
{
    int32_t codepoint = 0;
    size_t length = next_character(text, &codepoint);
    if (codepoint >= 0 && !text_is_control(codepoint)) {
        snprintf(shown, size, "%.*s", (int)length, text);
    } else if (codepoint == '\n') {
        snprintf(shown, size, "\\n");
    } else if (length == 1) {
        snprintf(shown, size, "\\x%02x", (unsigned char)*text);
    } else {
        snprintf(shown, size, "\\u%04x", (unsigned)codepoint);
    }
    return length;
}

char *text_escape(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        char shown[16];
        text += show_character(shown, sizeof shown, text);
        size_t length = strlen(shown);
        if (used + length >= size) {
            break;
        }
        memcpy(out + used, shown, length + 1);
        used += length;
    }
    out[used] = '\0';
    return out;
}

size_t text_columns(const char *text)
{
    size_t columns = 0;
    while (*text) {
        int32_t codepoint = 0;
        text += next_character(text, &codepoint);
        columns += codepoint < 0 ? 1 : (size_t)utf8proc_charwidth(codepoint);
    }
    return columns;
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
