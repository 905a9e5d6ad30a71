#include "server/match/time_of_day.h"

#include <string.h>
#include <time.h>

#define LATEST_JOIN_NS (12 * RS_HOUR)

/* strptime would take 19:3 for 19:03. */
static bool has_two_digits_after_colons(const char *text)
{
    for (const char *at = strchr(text, ':'); at; at = strchr(at + 1, ':')) {
        if (strspn(at + 1, "0123456789") != 2) {
            return false;
        }
    }
    return true;
}

bool time_of_day_parse(const char *text, int64_t *of_day_ns)
{
    static const char *const FORMS[] = {"%H:%M", "%H:%M:%S", "%I %p", "%I:%M %p", "%I:%M:%S %p"};
    for (size_t i = 0; i < sizeof FORMS / sizeof FORMS[0]; i++) {
        struct tm time = {0};
        const char *end = strptime(text, FORMS[i], &time);
        if (end && !*end && time.tm_sec < 60 && has_two_digits_after_colons(text)) {
            *of_day_ns = time.tm_hour * RS_HOUR + time.tm_min * RS_MINUTE + time.tm_sec * RS_SECOND;
            return true;
        }
    }
    return false;
}

/* When clocks go back, a time comes twice, and the first counts. When they go forward, it may not
 * come at all, and is then as late as the clocks jumped. */
static int64_t occurrence_ns(struct tm day, int days_later, int64_t of_day_ns)
{
    day.tm_mday += days_later;
    day.tm_hour = (int)(of_day_ns / RS_HOUR);
    day.tm_min = (int)(of_day_ns % RS_HOUR / RS_MINUTE);
    day.tm_sec = (int)(of_day_ns % RS_MINUTE / RS_SECOND);

    time_t readings[2];
    bool exists[2];
    for (int summer = 0; summer < 2; summer++) {
        struct tm tried = day;
        tried.tm_isdst = summer;
        readings[summer] = mktime(&tried);
        exists[summer] = tried.tm_hour == day.tm_hour && tried.tm_min == day.tm_min;
    }
    int earlier = readings[1] < readings[0];
    return readings[exists[earlier] ? earlier : !earlier] * RS_SECOND;
}

static bool runs_longer_than(const rs_match *match, int64_t elapsed_ns)
{
    for (size_t i = 0; i < match->phase_count; i++) {
        const rs_phase *phase = &match->phases[i];
        if (!phase->once && match->rounds == 0) {
            return true;
        }
        int64_t times = phase->once ? 1 : (int64_t)match->rounds - phase->between;
        bool waits = phase->end != RS_END_ADVANCE;
        if (times > 0 && (waits || phase->length_ns > elapsed_ns / times)) {
            return true;
        }
        elapsed_ns -= times * phase->length_ns;
    }
    return false;
}

int64_t time_of_day_start(const rs_match *match, int64_t start_of_day_ns, int64_t wall_ns)
{
    time_t now = (time_t)(wall_ns / RS_SECOND);
    struct tm today;
    tzset();
    localtime_r(&now, &today);

    int next_day = occurrence_ns(today, 0, start_of_day_ns) > wall_ns ? 0 : 1;
    int64_t since_ns = wall_ns - occurrence_ns(today, next_day - 1, start_of_day_ns);
    if (since_ns < LATEST_JOIN_NS && runs_longer_than(match, since_ns)) {
        return -since_ns;
    }
    return occurrence_ns(today, next_day, start_of_day_ns) - wall_ns;
}
