#include "shared/text/escape.h"

#include "shared/utf8.h"

#include <string.h>

bool text_is_utf8(const char *text)
{
    return utf8_valid(text, strlen(text));
}

bool text_is_control(uint32_t codepoint)
{
    bool steers = codepoint < ' ' || (codepoint >= 0x7f && codepoint <= 0x9f);
    bool breaks_line = codepoint == 0x2028 || codepoint == 0x2029;
    bool sets_direction = (codepoint >= 0x202a && codepoint <= 0x202e) ||
                          (codepoint >= 0x2066 && codepoint <= 0x2069);
    return steers || breaks_line || sets_direction;
}

static void put_code(char *out, char letter, uint32_t value, int digits)
{
    *out++ = '\\';
    *out++ = letter;
    while (digits-- > 0) {
        *out++ = "0123456789abcdef"[value >> (4 * digits) & 0xf];
    }
}

/* Writes how the first character of `text` is shown, and returns that character's length. */
static size_t show_character(char *shown, const char *text)
{
    uint32_t codepoint = 0;
    size_t length = utf8_decode(text, UTF8_LONGEST, &codepoint);
    if (length > 0 && !text_is_control(codepoint)) {
        memcpy(shown, text, length);
    } else if (*text == '\n') {
        put_code(shown, 'n', 0, 0);
    } else if (length <= 1) {
        put_code(shown, 'x', (unsigned char)*text, 2);
    } else {
        put_code(shown, 'u', codepoint, 4);
    }
    return length > 0 ? length : 1;
}

char *text_escape(char *out, size_t size, const char *text)
{
    size_t used = 0;
    while (*text) {
        char shown[sizeof "\\u202e"] = "";
        text += show_character(shown, text);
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
