#include "server/match/match_value.h"

#include "server/match/match_text.h"
#include "shared/cli/duration.h"
#include "shared/cli/typed.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static const char *const STARTS[] = {[RS_START_NOW] = "now",
                                     [RS_START_OPERATOR] = "operator",
                                     [RS_START_READY] = "ready",
                                     [RS_START_AT] = NULL};
static const char *const ENDS[] = {
    [RS_END_ADVANCE] = "advance", [RS_END_HOLD] = "hold", [RS_END_OVERTIME] = "overtime", NULL};

static const char *const NO_AND_YES[] = {"no", "yes", "false", "true", "off", "on", "0", "1", NULL};

/* ---- Single values ------------------------------------------------------------------------- */

/* Returns an index into `words`, which ends with null, or -1. */
static int find_word(const char *const *words, const char *value)
{
    char *folded = typed_fold(value);
    int index = 0;
    while (words[index] && !(folded && strcmp(words[index], folded) == 0)) {
        index++;
    }
    free(folded);
    return words[index] ? index : -1;
}

bool match_value_flag(const char *value, bool *flag, problem *why)
{
    int index = find_word(NO_AND_YES, value);
    *flag = index % 2 == 1;
    return index >= 0 || problem_set(why, "write yes or no, not '%s'", value);
}

bool match_value_buzzer(const char *value, rs_phase *phase, problem *why)
{
    int index = find_word(NO_AND_YES, value);
    phase->press_stops = find_word((const char *[]){"stop", NULL}, value) == 0;
    phase->buzzer = phase->press_stops || index % 2 == 1;
    return phase->press_stops || index >= 0 ||
           problem_set(why, "write stop, yes or no, not '%s'", value);
}

bool match_value_direction(const char *value, bool *counts_up, problem *why)
{
    int index = find_word((const char *[]){"down", "up", NULL}, value);
    *counts_up = index == 1;
    return index >= 0 || problem_set(why, "write up or down, not '%s'", value);
}

bool match_value_count(const char *value, uint32_t least, uint32_t most, uint32_t *count,
                       problem *why)
{
    int64_t number = 0;
    if (!typed_number(value, least, most, &number)) {
        return problem_set(why, "write a whole number from %" PRIu32 " to %" PRIu32 ", not '%s'",
                           least, most, value);
    }
    *count = (uint32_t)number;
    return true;
}

bool match_value_duration(const char *value, int64_t least_ns, int64_t *duration_ns, problem *why)
{
    const char *cause = duration_parse(value, duration_ns);
    if (cause) {
        return problem_set(why, "bad duration '%s': %s", value, cause);
    }
    if (*duration_ns < least_ns) {
        return problem_set(why, "bad duration '%s': it must be at least %" PRId64 "ms", value,
                           least_ns / RS_MILLISECOND);
    }
    duration_is_ambiguous(value, why);
    return true;
}

/* The names and the short form are as in CSS. */
bool match_value_colour(const char *value, uint32_t *colour, problem *why)
{
    static const char *const NAMES[] = {"black",  "white", "grey", "gray",   "red", "orange",
                                        "yellow", "green", "blue", "purple", NULL};
    static const char *const CODES[] = {"000",    "fff", "808080", "808080", "f00",
                                        "ffa500", "ff0", "008000", "00f",    "800080"};
    int named = find_word(NAMES, value);
    const char *hex = named >= 0 ? CODES[named] : value + (*value == '#');
    size_t length = strspn(hex, TYPED_DIGITS "abcdefABCDEF");
    if (hex[length] || (length != 3 && length != 6)) {
        return problem_set(why, "write it like #1e90ff, #f80 or red, not '%s'", value);
    }
    char six[7] = "";
    for (size_t i = 0; i < 6; i++) {
        six[i] = hex[i * length / 6];
    }
    *colour = RS_COLOUR((uint32_t)strtoul(six, NULL, 16));
    return true;
}

bool match_value_start(const char *value, rs_start *start, time_of_day *when, problem *why)
{
    int index = find_word(STARTS, value);
    *start = index < 0 ? RS_START_AT : (rs_start)index;
    return index >= 0 || time_of_day_parse(value, when, why);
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
        if (!match_value_duration(match_text_trim(strsep(&value, ",")), RS_MILLISECOND, &new_ns,
                                  why) ||
            !insert_warning(warn_ns, count, new_ns, why)) {
            return false;
        }
    }
    return true;
}
