#include "server/match/match_quote.h"

#include "server/match/match_text.h"

#include <ctype.h>
#include <jansson.h>
#include <string.h>

/* Returns the mark that closes the quote which `text` opens, or null. Both have one length. */
static const char *closing_quote(const char *text)
{
    static const char *const PAIRS[][2] = {
        {"\"", "\""}, {"'", "'"}, {"\u201c", "\u201d"}, {"\u2018", "\u2019"}};
    for (size_t i = 0; i < sizeof PAIRS / sizeof PAIRS[0]; i++) {
        if (strncmp(text, PAIRS[i][0], strlen(PAIRS[i][0])) == 0) {
            return PAIRS[i][1];
        }
    }
    return NULL;
}

bool match_quote_opens(const char *text)
{
    return closing_quote(text) != NULL;
}

/* Double quotes hold a JSON string, so that any text can be written on one line. */
static char *unquote_json(char *quoted, problem *why)
{
    json_error_t error;
    json_t *string = json_loads(quoted, JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &error);
    if (!string) {
        problem_set(why, "close the double quotes, and inside them write \\\\ for a backslash, "
                         "\\\" for a quote and \\t for a tab");
        return NULL;
    }
    memcpy(quoted, json_string_value(string), json_string_length(string) + 1);
    json_decref(string);
    return quoted + error.position;
}

char *match_quote_remove(char *quoted, problem *why)
{
    if (*quoted == '"') {
        return unquote_json(quoted, why);
    }
    const char *mark = closing_quote(quoted);
    char *inside = quoted + strlen(mark);
    char *end = strstr(inside, mark);
    if (!end) {
        problem_set(why, "the quote is not closed; if it is part of the text, put the whole text "
                         "in double quotes");
        return NULL;
    }
    *end = '\0';
    memmove(quoted, inside, strlen(inside) + 1);
    return end + strlen(mark);
}

bool match_quote_is_comment(char *text)
{
    return strchr(";#", *match_text_skip_blanks(text)) != NULL;
}

/* A comment follows a blank, but "#1" is a number. */
static char *find_comment(char *value, value_kind kind)
{
    for (char *at = strpbrk(value, ";#"); at; at = strpbrk(at + 1, ";#")) {
        bool is_number = at[0] == '#' &&
                         (isdigit((unsigned char)at[1]) || (at == value && kind == VALUE_COLOUR));
        if ((at == value || isblank((unsigned char)at[-1])) && !is_number) {
            return at;
        }
    }
    return NULL;
}

bool match_quote_unwrap(char *value, value_kind kind, problem *why)
{
    if (match_quote_opens(value)) {
        char *rest = match_quote_remove(value, why);
        return rest && (match_quote_is_comment(rest) ||
                        problem_set(why, "there is more after the closing quote; put the whole "
                                         "value in double quotes, with \\\" for one inside"));
    }
    char *comment = find_comment(value, kind);
    if (comment && kind == VALUE_FREE_TEXT) {
        return problem_set(why, "'%s' could be a comment or more text; put the text in quotes",
                           comment);
    }
    if (comment) {
        *comment = '\0';
        match_text_trim(value);
    }
    return true;
}
