#include "server/match/match_value.h"

#include "server/match/match_text.h"
#include "server/match/time_of_day.h"
#include "shared/cli/duration.h"
#include "shared/cli/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <jansson.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

static const char *const STARTS[] = {[RS_START_NOW] = "now",
                                     [RS_START_OPERATOR] = "operator",
                                     [RS_START_READY] = "ready",
                                     [RS_START_AT] = NULL};
static const char *const ENDS[] = {
    [RS_END_ADVANCE] = "advance", [RS_END_HOLD] = "hold", [RS_END_OVERTIME] = "overtime", NULL};

/* ---- Quotes and comments ------------------------------------------------------------------- */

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

bool match_value_is_quoted(const char *text)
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

char *match_value_unquote(char *quoted, problem *why)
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

bool match_value_is_comment(char *text)
{
    return strchr(";#", *match_text_skip_blanks(text)) != NULL;
}

/* A comment follows a blank, but "#1" is a number. */
static char *find_comment(char *value)
{
    for (char *at = strpbrk(value, ";#"); at; at = strpbrk(at + 1, ";#")) {
        bool is_number = at[0] == '#' && isdigit((unsigned char)at[1]);
        if ((at == value || isblank((unsigned char)at[-1])) && !is_number) {
            return at;
        }
    }
    return NULL;
}

bool match_value_unwrap(char *value, bool free_text, problem *why)
{
    if (match_value_is_quoted(value)) {
        char *rest = match_value_unquote(value, why);
        return rest && (match_value_is_comment(rest) ||
                        problem_set(why, "there is more after the closing quote; put the whole "
                                         "value in double quotes, with \\\" for one inside"));
    }
    char *comment = find_comment(value);
    if (comment && free_text) {
        return problem_set(why, "'%s' could be a comment or more text; put the text in quotes",
                           comment);
    }
    if (comment) {
        *comment = '\0';
        match_text_trim(value);
    }
    return true;
}

/* ---- Single values ------------------------------------------------------------------------- */

/* Returns an index into `words`, which ends with null, or -1. */
static int find_word(const char *const *words, const char *value)
{
    for (int i = 0; words[i]; i++) {
        if (strcasecmp(words[i], value) == 0) {
            return i;
        }
    }
    return -1;
}

bool match_value_text(const char *value, char *out, size_t size, problem *why)
{
    size_t length = strlen(value);
    if (length >= size) {
        return problem_set(why, "it is %zu bytes long, and the limit is %zu", length, size - 1);
    }
    if (!text_is_utf8(value)) {
        return problem_set(why, "it is not UTF-8 text");
    }
    memcpy(out, value, length + 1);
    return true;
}

bool match_value_flag(const char *value, bool *flag, problem *why)
{
    static const char *const NO_AND_YES[] = {"no", "yes", "false", "true", "off",
                                             "on", "0",   "1",     NULL};
    int index = find_word(NO_AND_YES, value);
    *flag = index % 2 == 1;
    return index >= 0 || problem_set(why, "write yes or no, not '%s'", value);
}

bool match_value_count(const char *value, uint32_t least, uint32_t most, uint32_t *count,
                       problem *why)
{
    char *end = NULL;
    long long number = strtoll(value, &end, 10);
    if (end == value || *end || number < least || number > most) {
        return problem_set(why, "write a whole number from %" PRIu32 " to %" PRIu32 ", not '%s'",
                           least, most, value);
    }
    *count = (uint32_t)number;
    return true;
}

bool match_value_duration(const char *value, int64_t *duration_ns, problem *why)
{
    const char *cause = duration_parse(value, duration_ns);
    if (!cause && *duration_ns < RS_MILLISECOND) {
        cause = "it must be at least 1ms";
    }
    return !cause || problem_set(why, "bad duration '%s': %s", value, cause);
}

bool match_value_start(const char *value, rs_start *start, int64_t *of_day_ns, problem *why)
{
    int index = find_word(STARTS, value);
    *start = index < 0 ? RS_START_AT : (rs_start)index;
    return index >= 0 || time_of_day_parse(value, of_day_ns) ||
           problem_set(why, "write now, operator, ready or a time of day like 19:30, not '%s'",
                       value);
}

bool match_value_end(const char *value, rs_end *end, problem *why)
{
    int index = find_word(ENDS, value);
    if (index < 0) {
        return problem_set(why, "write advance, hold or overtime, not '%s'", value);
    }
    *end = (rs_end)index;
    return true;
}

const char *match_value_start_name(rs_start start)
{
    return STARTS[start];
}

const char *match_value_end_name(rs_end end)
{
    return ENDS[end];
}

/* ---- Warnings ------------------------------------------------------------------------------ */

static bool has_comma_between_digits(const char *value)
{
    for (const char *at = strchr(value, ','); at; at = strchr(at + 1, ',')) {
        if (at > value && isdigit((unsigned char)at[-1]) && isdigit((unsigned char)at[1])) {
            return true;
        }
    }
    return false;
}

/* Keeps the longest first. */
static bool insert_warning(int64_t *warn_ns, size_t count, int64_t new_ns, problem *why)
{
    size_t place = count;
    for (; place > 0 && warn_ns[place - 1] < new_ns; place--) {
        warn_ns[place] = warn_ns[place - 1];
    }
    warn_ns[place] = new_ns;
    return place == 0 || warn_ns[place - 1] != new_ns ||
           problem_set(why, "%s is listed twice", duration_format(new_ns).text);
}

bool match_value_warnings(char *value, int64_t warn_ns[RS_MAX_WARNINGS], problem *why)
{
    if (has_comma_between_digits(value)) {
        return problem_set(why,
                           "a comma in '%s' could mark a fraction or the next warning; write a "
                           "point for a fraction, or a space after the comma",
                           value);
    }
    for (size_t count = 0; value && *value; count++) {
        int64_t new_ns = 0;
        if (count == RS_MAX_WARNINGS) {
            return problem_set(why, "the limit is %d warnings", RS_MAX_WARNINGS);
        }
        if (!match_value_duration(match_text_trim(strsep(&value, ",")), &new_ns, why) ||
            !insert_warning(warn_ns, count, new_ns, why)) {
            return false;
        }
    }
    return true;
}
