#include "shared/cli/duration.h"

#include "roundsync.h"
#include "shared/cli/text.h"
#include "shared/cli/typed.h"

#include <ctype.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define BAD_FORM  "write it like 90s, 1m30s or 1:30"
#define TOO_LONG  "the limit is 10000 hours"
#define BILLION   INT64_C(1000000000)
#define MAX_WHOLE (RS_MAX_LENGTH / RS_MILLISECOND)
#define NO_UNIT   INT64_MAX

/* Exact, where a double would make 0.3 s a nanosecond short. */
typedef struct {
    int64_t whole;
    int64_t billionths;
    ptrdiff_t places;
} decimal;

typedef struct {
    const char *at;
    bool negative;
    int64_t total_ns;
    int64_t as_clock_ns; /* the other reading of 1.30, or 0 */
} reader;

static const struct {
    int64_t ns;
    const char *names[10];
} UNITS[] = {
    {24 * RS_HOUR, {"d", "day", "days"}},
    {RS_HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {RS_MINUTE, {"m", "mn", "min", "mins", "minute", "minutes", "'", "\u2032"}},
    {RS_SECOND, {"s", "sec", "secs", "second", "seconds", "''", "\"", "\u201d", "\u2032\u2032"}},
    {RS_MILLISECOND, {"ms", "msec", "millisecond", "milliseconds"}},
};

/* ---- Reading ------------------------------------------------------------------------------- */

static bool is_digit(char letter)
{
    return isdigit((unsigned char)letter);
}

static const char *read_fraction(const char **at, decimal *number)
{
    bool comma = *(*at)++ == ',';
    const char *first = *at;
    for (int64_t place = BILLION / 10; is_digit(**at); place /= 10) {
        number->billionths += place * (*(*at)++ - '0');
    }
    number->places = *at - first;
    if (comma && number->whole > 0 && number->places == 3) {
        return "that comma could mark thousands or a fraction; leave it out, or use a point";
    }
    return NULL;
}

static const char *read_decimal(const char **at, decimal *number)
{
    const char *first = *at;
    *number = (decimal){0};
    while (is_digit(**at)) {
        number->whole = number->whole * 10 + (*(*at)++ - '0');
        if (number->whole > MAX_WHOLE) {
            return TOO_LONG;
        }
    }
    if ((**at == '.' || **at == ',') && is_digit((*at)[1])) {
        return read_fraction(at, number);
    }
    return *at == first ? BAD_FORM : NULL;
}

/* Returns the unit's length in nanoseconds, 0 for an unknown one, or NO_UNIT at the end. */
static int64_t read_unit(const char **at)
{
    typed_skip_blanks(at);
    const char *word = *at;
    size_t length = strcspn(word, TYPED_DIGITS " \t.,");
    *at += length;
    *at += **at == '.' && !is_digit((*at)[1]); /* "min." */
    for (size_t i = 0; i < sizeof UNITS / sizeof UNITS[0]; i++) {
        for (const char *const *name = UNITS[i].names; *name; name++) {
            if (strlen(*name) == length && strncmp(*name, word, length) == 0) {
                return UNITS[i].ns;
            }
        }
    }
    return *word ? 0 : NO_UNIT;
}

static const char *add_amount(reader *self, decimal number, int64_t unit_ns)
{
    if (number.whole > RS_MAX_LENGTH / unit_ns) {
        return TOO_LONG;
    }
    self->total_ns +=
        number.whole * unit_ns + number.billionths * (unit_ns / RS_MILLISECOND) / 1000;
    return self->total_ns > RS_MAX_LENGTH ? TOO_LONG : NULL;
}

/* The unit of a clock's first number, or 0. `end` is where its numbers end. */
static int64_t clock_unit(const char *text, const char *end)
{
    int64_t usual_ns = strchr(text, ':') == strrchr(text, ':') ? RS_MINUTE : RS_HOUR;
    int64_t unit_ns = read_unit(&end);
    if (unit_ns == NO_UNIT) {
        return usual_ns;
    }
    return !*end && (unit_ns == usual_ns || unit_ns == RS_HOUR) ? unit_ns : 0;
}

/* Only the last number may have a fraction. */
static const char *read_clock(reader *self)
{
    const char *end = self->at + strspn(self->at, TYPED_DIGITS ":.,");
    int64_t largest_ns = clock_unit(self->at, end);
    for (int64_t unit_ns = largest_ns; unit_ns >= RS_SECOND; unit_ns /= 60) {
        decimal number;
        size_t digits = strspn(self->at, TYPED_DIGITS);
        const char *cause = read_decimal(&self->at, &number);
        if (!cause && unit_ns != largest_ns && (digits != 2 || number.whole > 59)) {
            cause = "what follows a colon must be from 00 to 59";
        }
        cause = cause ? cause : add_amount(self, number, unit_ns);
        if (cause || self->at == end) {
            return cause;
        }
        if (number.places || !typed_take(&self->at, ":")) {
            break;
        }
    }
    return BAD_FORM;
}

/* For a number that ends the text. 0 if that leaves it open, as in 1s5 or 1h90. */
static int64_t implied_unit(decimal number, int64_t last_unit_ns)
{
    if (last_unit_ns == NO_UNIT) {
        return RS_SECOND;
    }
    bool has_sixtieths = last_unit_ns == RS_HOUR || last_unit_ns == RS_MINUTE;
    return has_sixtieths && number.whole < 60 ? last_unit_ns / 60 : 0;
}

static int64_t read_as_clock(decimal number, int64_t unit_ns)
{
    int64_t sixtieths = number.billionths / (BILLION / 100);
    bool fits = number.places == 2 && sixtieths > 0 && sixtieths < 60 && number.whole < 100;
    unit_ns = unit_ns == NO_UNIT ? RS_MINUTE : unit_ns;
    return fits && (unit_ns == RS_HOUR || unit_ns == RS_MINUTE)
               ? number.whole * unit_ns + sixtieths * (unit_ns / 60)
               : 0;
}

static bool more_amounts(const char **at)
{
    bool joined = typed_take(at, ", ");
    typed_skip_blanks(at);
    joined |= typed_take(at, "and ");
    typed_skip_blanks(at);
    return joined || **at;
}

static const char *read_amounts(reader *self)
{
    int64_t last_unit_ns = NO_UNIT;
    typed_take(&self->at, "pt");
    do {
        decimal number;
        const char *cause = read_decimal(&self->at, &number);
        if (cause) {
            return cause;
        }
        int64_t unit_ns = read_unit(&self->at);
        self->as_clock_ns = last_unit_ns == NO_UNIT ? read_as_clock(number, unit_ns) : 0;
        if (unit_ns == NO_UNIT) {
            unit_ns = implied_unit(number, last_unit_ns);
            cause = unit_ns ? NULL : "the last number needs a unit";
        } else if (unit_ns == 0 || unit_ns >= last_unit_ns) {
            cause = BAD_FORM;
        }
        cause = cause ? cause : add_amount(self, number, unit_ns);
        if (cause) {
            return cause;
        }
        last_unit_ns = unit_ns;
    } while (more_amounts(&self->at));
    return NULL;
}

static const char *read_duration(reader *self, const char *text, bool with_sign)
{
    char *folded = typed_fold(text);
    *self = (reader){.at = folded ? folded : ""};
    self->negative = typed_take(&self->at, "-");
    if (with_sign && !self->negative) {
        typed_take(&self->at, "+");
    }
    typed_skip_blanks(&self->at);
    const char *cause = strchr(self->at, ':') ? read_clock(self) : read_amounts(self);
    free(folded);
    return self->negative && !with_sign ? "it cannot be negative" : cause;
}

static const char *parse(const char *text, bool with_sign, int64_t *duration_ns)
{
    reader read;
    const char *cause = read_duration(&read, text, with_sign);
    if (!cause) {
        *duration_ns = read.negative ? -read.total_ns : read.total_ns;
    }
    return cause;
}

const char *duration_parse(const char *text, int64_t *duration_ns)
{
    return parse(text, false, duration_ns);
}

const char *duration_parse_signed(const char *text, int64_t *duration_ns)
{
    return parse(text, true, duration_ns);
}

bool duration_is_ambiguous(const char *text, problem *readings)
{
    reader read;
    if (read_duration(&read, text, true) || !read.as_clock_ns) {
        return false;
    }
    problem_set(readings, "'%s' is taken as %s; for %s, write %s", text,
                duration_in_words(read.total_ns).text, duration_in_words(read.as_clock_ns).text,
                duration_format(read.as_clock_ns).text);
    return true;
}

/* ---- Writing ------------------------------------------------------------------------------- */

static void append_amount(duration_text *out, int64_t whole, int64_t billionths, const char *unit,
                          bool in_words)
{
    bool spaced = in_words && strpbrk(out->text, TYPED_DIGITS);
    bool plural = whole != 1 || billionths;
    text_append(out->text, sizeof out->text, "%s%" PRId64, spaced ? " " : "", whole);
    int places = 9;
    for (; billionths && billionths % 10 == 0; billionths /= 10) {
        places--;
    }
    if (billionths) {
        text_append(out->text, sizeof out->text, ".%0*" PRId64, places, billionths);
    }
    if (in_words) {
        text_append(out->text, sizeof out->text, " %s%s", unit, plural ? "s" : "");
    } else {
        text_append(out->text, sizeof out->text, "%c", unit[0]);
    }
}

static duration_text write_duration(int64_t duration_ns, bool in_words)
{
    duration_text out = {{duration_ns < 0 ? '-' : '\0'}};
    /* Split first: the most negative duration has no positive counterpart. */
    int64_t hours = imaxabs(duration_ns / RS_HOUR);
    int64_t rest_ns = imaxabs(duration_ns % RS_HOUR);
    if (hours) {
        append_amount(&out, hours, 0, "hour", in_words);
    }
    if (rest_ns >= RS_MINUTE) {
        append_amount(&out, rest_ns / RS_MINUTE, 0, "minute", in_words);
    }
    rest_ns %= RS_MINUTE;
    if (rest_ns || duration_ns == 0) {
        append_amount(&out, rest_ns / RS_SECOND, rest_ns % RS_SECOND, "second", in_words);
    }
    return out;
}

duration_text duration_format(int64_t duration_ns)
{
    return write_duration(duration_ns, false);
}

duration_text duration_in_words(int64_t duration_ns)
{
    return write_duration(duration_ns, true);
}
