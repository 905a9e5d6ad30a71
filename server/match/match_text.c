#include "server/match/match_text.h"

#include <errno.h>
#include <iconv.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Without a byte-order mark, the zeros in the first character tell, since that is ASCII. */
static const char *guess_encoding(const char *bytes, size_t length)
{
    uint8_t head[4] = {1, 1, 1, 1};
    for (size_t i = 0; i < sizeof head && i < length; i++) {
        head[i] = (uint8_t)bytes[i];
    }
    if ((head[0] == 0xff && head[1] == 0xfe) || (head[0] && !head[1])) {
        return head[2] || head[3] ? "UTF-16LE" : "UTF-32LE";
    }
    if ((head[0] == 0xfe && head[1] == 0xff) || !head[0]) {
        return head[1] ? "UTF-16BE" : "UTF-32BE";
    }
    return "UTF-8";
}

/* Fills `out` with as much as is valid, and returns whether that was all. */
static bool convert(const char *encoding, const char *bytes, size_t length, char *out, size_t *size)
{
    iconv_t converter = iconv_open("UTF-8", encoding);
    size_t room = *size;
    if ((intptr_t)converter != -1) {
        char *in = (char *)bytes;
        if (length > 0) {
            iconv(converter, &in, &length, &out, &room);
        }
        iconv_close(converter);
    }
    *size -= room;
    return length == 0;
}

/* Rewrites CRLF and a lone CR as LF, and returns the number of the last line. */
static unsigned unify_line_ends(char *text)
{
    unsigned line = 1;
    char *out = text;
    for (const char *in = text; *in; in++) {
        if (in[0] == '\r' && in[1] == '\n') {
            continue;
        }
        bool ends_line = *in == '\r' || *in == '\n';
        *out++ = (char)(ends_line ? '\n' : *in);
        line += ends_line;
    }
    *out = '\0';
    return line;
}

char *match_text_decode(const char *bytes, size_t length, unsigned *line, problem *why)
{
    size_t size = 2 * length; /* UTF-16 grows by half at most */
    char *text = calloc(size + 1, 1);
    if (!text) {
        problem_set(why, "%s", strerror(errno));
        return NULL;
    }
    const char *encoding = guess_encoding(bytes, length);
    bool valid = convert(encoding, bytes, length, text, &size);
    bool has_nul = strlen(text) < size;
    unsigned last_line = unify_line_ends(text);
    if (valid && !has_nul) {
        return text;
    }
    free(text);
    *line = last_line;
    if (has_nul) {
        problem_set(why, "this line holds a NUL byte; save the file as plain text");
    } else {
        problem_set(why, "this line is not valid %s; save the file as UTF-8", encoding);
    }
    return NULL;
}

/* The length of the blank that `text` begins with, or 0. */
static size_t blank_length(const char *text)
{
    static const char *const BLANKS[] = {" ",      "\t",     "\u00a0", "\u200b",
                                         "\u202f", "\u3000", "\ufeff"};
    for (size_t i = 0; i < sizeof BLANKS / sizeof BLANKS[0]; i++) {
        if (strncmp(text, BLANKS[i], strlen(BLANKS[i])) == 0) {
            return strlen(BLANKS[i]);
        }
    }
    return 0;
}

char *match_text_skip_blanks(char *text)
{
    while (blank_length(text)) {
        text += blank_length(text);
    }
    return text;
}

char *match_text_trim(char *text)
{
    text = match_text_skip_blanks(text);
    char *end = text;
    for (char *at = text; *at; at = match_text_skip_blanks(end)) {
        end = at + 1;
    }
    *end = '\0';
    return text;
}
