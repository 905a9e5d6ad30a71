#include "shared/cli/duration.h"

#include "roundsync.h"
#include "shared/cli/text.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define BAD_FORM  "write it like 90s, 1m30s or 1:30"
#define TOO_LONG  "the limit is 10000 hours"
#define BILLION   INT64_C(1000000000)
#define MAX_WHOLE (RS_MAX_LENGTH / RS_MILLISECOND)

/* Exact, where a double would make 0.3 s a nanosecond short. */
typedef struct {
    int64_t whole;
    int64_t billionths;
} decimal;

static const struct {
    int64_t ns;
    const char *names[6];
} UNITS[] = {
    {RS_HOUR, {"h", "hr", "hrs", "hour", "hours"}},
    {RS_MINUTE, {"m", "min", "mins", "minute", "minutes"}},
    {RS_SECOND, {"s", "sec", "secs", "second", "seconds"}},
    {RS_MILLISECOND, {"ms", "msec", "millisecond", "milliseconds"}},
};

/* Word processors put a no-break space, wide or narrow, between a number and its unit. */
static const char *skip_spaces(const char *at)
{
    for (;;) {
        if (*at == ' ' || *at == '\t') {
            at += 1;
        } else if (strncmp(at, "\u00a0", 2) == 0) {
            at += 2;
        } else if (strncmp(at, "\u202f", 3) == 0) {
            at += 3;
        } else {
            return at;
        }
    }
}

static bool is_digit(char letter)
{
    return letter >= '0' && letter <= '9';
}

static const char *read_fraction(const char **at, decimal *number)
{
    bool comma = *(*at)++ == ',';
    const char *first = *at;
    for (int64_t place = BILLION / 10; is_digit(**at); place /= 10) {
        number->billionths += place * (*(*at)++ - '0');
    }
    if (comma && number->whole > 0 && *at - first == 3) {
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

/* Returns the unit's length in nanoseconds, or 0. */
static int64_t read_unit(const char **at)
{
    const char *word = *at;
    while (isalpha((unsigned char)**at)) {
        (*at)++;
    }
    size_t length = (size_t)(*at - word);
    for (size_t i = 0; i < sizeof UNITS / sizeof UNITS[0]; i++) {
        for (const char *const *name = UNITS[i].names; *name; name++) {
            if (strlen(*name) == length && strncasecmp(*name, word, length) == 0) {
                return UNITS[i].ns;
            }
        }
    }
    return 0;
}

static const char *add_amount(int64_t *total_ns, decimal number, int64_t unit_ns)
{
    if (number.whole > RS_MAX_LENGTH / unit_ns) {
        return TOO_LONG;
    }
    *total_ns += number.whole * unit_ns + number.billionths * (unit_ns / RS_MILLISECOND) / 1000;
    return *total_ns > RS_MAX_LENGTH ? TOO_LONG : NULL;
}

/* M:SS or H:MM:SS, with a fraction on the seconds alone. */
static const char *parse_clock(const char *at, int64_t *total_ns)
{
    int64_t largest_ns = strchr(at, ':') == strrchr(at, ':') ? RS_MINUTE : RS_HOUR;
    for (int64_t unit_ns = largest_ns;; unit_ns /= 60, at++) {
        decimal number;
        const char *first = at;
        size_t digits = strspn(at, "0123456789");
        const char *cause = read_decimal(&at, &number);
        if (!cause && unit_ns != largest_ns && (digits != 2 || number.whole > 59)) {
            cause = "what follows a colon must be from 00 to 59";
        }
        cause = cause ? cause : add_amount(total_ns, number, unit_ns);
        if (cause) {
            return cause;
        }
        if (unit_ns == RS_SECOND) {
            return *skip_spaces(at) ? BAD_FORM : NULL;
        }
        if (*at != ':' || at != first + digits) {
            return BAD_FORM;
        }
    }
}

/* Amounts with ever smaller units, or a lone number of seconds. */
static const char *parse_amounts(const char *at, int64_t *total_ns)
{
    int64_t last_unit_ns = INT64_MAX;
    do {
        decimal number;
        const char *cause = read_decimal(&at, &number);
        if (cause) {
            return cause;
        }
        at = skip_spaces(at);
        if (!*at && last_unit_ns != INT64_MAX) {
            return "the last number needs a unit";
        }
        int64_t unit_ns = *at ? read_unit(&at) : RS_SECOND;
        if (unit_ns == 0 || unit_ns >= last_unit_ns) {
            return BAD_FORM;
        }
        cause = add_amount(total_ns, number, unit_ns);
        if (cause) {
            return cause;
        }
        last_unit_ns = unit_ns;
        at = skip_spaces(at);
    } while (*at);
    return NULL;
}

const char *duration_parse(const char *text, int64_t *duration_ns)
{
    text = skip_spaces(text);
    if (*text == '-') {
        return "it cannot be negative";
    }
    int64_t total_ns = 0;
    const char *cause = (strchr(text, ':') ? parse_clock : parse_amounts)(text, &total_ns);
    if (!cause) {
        *duration_ns = total_ns;
    }
    return cause;
}

const char *duration_parse_signed(const char *text, int64_t *duration_ns)
{
    const char *cause = duration_parse(text + (*text == '-' || *text == '+'), duration_ns);
    if (!cause && *text == '-') {
        *duration_ns = -*duration_ns;
    }
    return cause;
}

static void append_seconds(duration_text *out, int64_t seconds_ns)
{
    int64_t fraction = seconds_ns % RS_SECOND;
    int digits = 9;
    text_append(out->text, sizeof out->text, "%" PRId64, seconds_ns / RS_SECOND);
    for (; fraction && fraction % 10 == 0; fraction /= 10) {
        digits--;
    }
    if (fraction) {
        text_append(out->text, sizeof out->text, ".%0*" PRId64, digits, fraction);
    }
    text_append(out->text, sizeof out->text, "s");
}

duration_text duration_format(int64_t duration_ns)
{
    duration_text out = {{duration_ns < 0 ? '-' : '\0'}};
    /* Split first: the most negative duration has no positive counterpart. */
    int64_t hours = imaxabs(duration_ns / RS_HOUR);
    int64_t rest_ns = imaxabs(duration_ns % RS_HOUR);
    if (hours) {
        text_append(out.text, sizeof out.text, "%" PRId64 "h", hours);
    }
    if (rest_ns >= RS_MINUTE) {
        text_append(out.text, sizeof out.text, "%" PRId64 "m", rest_ns / RS_MINUTE);
    }
    if (rest_ns % RS_MINUTE || duration_ns == 0) {
        append_seconds(&out, rest_ns % RS_MINUTE);
    }
    return out;
}
