#include "server/match/time_of_day.h"

#include "shared/cli/typed.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

#define FIRST_YEAR 2000
#define LAST_YEAR  2199

/* ---- The time ------------------------------------------------------------------------------ */

static int take_digits(const char **at, size_t count)
{
    int number = 0;
    for (; count > 0; count--) {
        number = number * 10 + (*(*at)++ - '0');
    }
    return number;
}

/* Two digits after a mark, so that 19:3 is not taken for 19:03. -1 if they do not come next. */
static int take_sixtieths(const char **at)
{
    const char *digits = *at;
    typed_skip_blanks(&digits);
    if (!*digits || !strchr(":.h", *digits++)) {
        return -1;
    }
    typed_skip_blanks(&digits);
    if (strspn(digits, TYPED_DIGITS) != 2 || *digits > '5') {
        return -1;
    }
    *at = digits;
    return take_digits(at, 2);
}

/* Is all that is left this word, but for blanks and points? */
static bool spells(const char *at, const char *word)
{
    for (at += strspn(at, " \t."); *at && *at == *word; word++) {
        at += 1 + strspn(at + 1, " \t.");
    }
    return !*at && !*word;
}

/* On the 24-hour clock, or -1. A lone number could be anything. */
static int hour_of_day(int hour, bool lone, const char *suffix)
{
    bool afternoon = spells(suffix, "pm");
    if (afternoon || spells(suffix, "am")) {
        return hour >= 1 && hour <= 12 ? hour % 12 + 12 * afternoon : -1;
    }
    return (!*suffix && !lone) || spells(suffix, "h") || spells(suffix, "uhr") ? hour : -1;
}

/* The seconds from midnight, or -1. */
static int64_t read_time(const char *at)
{
    if (spells(at, "noon") || spells(at, "midnight")) {
        return spells(at, "noon") ? DAY_SECONDS / 2 : DAY_SECONDS;
    }
    size_t digits = strspn(at, TYPED_DIGITS);
    if (digits < 1 || digits > 2) {
        return -1;
    }
    int hour = take_digits(&at, digits);
    int minute = take_sixtieths(&at);
    int second = take_sixtieths(&at);
    hour = hour_of_day(hour, minute < 0, at);
    int64_t seconds = hour * 3600 + (minute < 0 ? 0 : minute * 60) + (second < 0 ? 0 : second);
    return hour >= 0 && seconds <= DAY_SECONDS ? seconds : -1;
}

/* ---- The date ------------------------------------------------------------------------------ */

/* Returns what follows the date, or null. */
static const char *read_date(const char *text, const char *form, time_of_day *day)
{
    struct tm date = {0};
    const char *rest = strptime(text, form, &date);
    int written_day = date.tm_mday;
    *day = (time_of_day){.dated = true, .seconds = timegm(&date)};
    int year = date.tm_year + 1900;
    return date.tm_mday == written_day && year >= FIRST_YEAR && year <= LAST_YEAR ? rest : NULL;
}

/* Moves past a date, if one comes next. Every form is tried, since two may fit. */
static bool take_date(const char **at, time_of_day *day, problem *why)
{
    static const char *const FORMS[] = {"%Y-%m-%d", "%Y/%m/%d", "%Y.%m.%d", "%d.%m.%Y",
                                        "%d/%m/%Y", "%m/%d/%Y", "%d-%m-%Y", "%m-%d-%Y",
                                        "%d %b %Y", "%b %d %Y", "%b %d, %Y"};
    const char *text = *at;
    for (size_t i = 0; i < sizeof FORMS / sizeof FORMS[0]; i++) {
        time_of_day read;
        const char *rest = read_date(text, FORMS[i], &read);
        if (rest && day->dated && read.seconds != day->seconds) {
            return problem_set(why, "that date could be %.10s or %.10s; write one of those",
                               time_of_day_format(*day).text, time_of_day_format(read).text);
        }
        if (rest) {
            *day = read;
            *at = rest + strspn(rest, " \t,t");
            typed_take(at, "at ");
        }
    }
    return true;
}

static bool read_folded(const char *at, const char *as_typed, time_of_day *when, problem *why)
{
    *when = (time_of_day){0};
    if (!take_date(&at, when, why)) {
        return false;
    }
    int64_t seconds = read_time(at);
    if (seconds < 0) {
        return problem_set(why,
                           "write now, operator, ready, a time of day like 19:30, or a date and "
                           "time like 2027-03-06 19:30, not '%s'; a zone goes in 'zone'",
                           as_typed);
    }
    when->seconds += when->dated ? seconds : seconds % DAY_SECONDS;
    return true;
}

bool time_of_day_parse(const char *text, time_of_day *when, problem *why)
{
    char *folded = typed_fold(text);
    bool read = read_folded(folded ? folded : "", text, when, why);
    free(folded);
    return read;
}

/* ---- Writing ------------------------------------------------------------------------------- */

static time_text write_time(time_of_day when, bool in_words)
{
    time_text out = {""};
    struct tm parts;
    gmtime_r(&(time_t){when.seconds}, &parts);
    size_t used = 0;
    if (when.dated) {
        used = strftime(out.text, sizeof out.text, in_words ? "%A %d %B %Y, " : "%F ", &parts);
    }
    strftime(out.text + used, sizeof out.text - used, parts.tm_sec ? "%T" : "%R", &parts);
    return out;
}

time_text time_of_day_format(time_of_day when)
{
    return write_time(when, false);
}

time_text time_of_day_in_words(time_of_day when)
{
    return write_time(when, true);
}
