#include "server/match/start_time.h"

#include "shared/cli/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define LATEST_JOIN_NS (12 * RS_HOUR)

/* ---- Zones --------------------------------------------------------------------------------- */

static GTimeZone *server_zone(problem *why)
{
    const char *name = getenv("TZ");
    if (!name || !*name) {
        return name ? g_time_zone_new_utc() : g_time_zone_new_local();
    }
    GTimeZone *zone = g_time_zone_new_identifier(name);
    if (!zone) {
        problem_set(why, "the server's time zone, TZ=%s, is unknown; correct it, or set 'zone'",
                    name);
    }
    return zone;
}

/* GLib would also open any file, and it follows POSIX, where UTC+2 lies two hours behind UTC. */
GTimeZone *start_time_zone(const char *name, problem *why)
{
    if (!name) {
        return server_zone(why);
    }
    const char *sign = name + strspn(name, G_CSET_A_2_Z);
    if (sign > name && (*sign == '+' || *sign == '-')) {
        problem_set(why,
                    "'%s' could be ahead of UTC or behind it; write a name like "
                    "Europe/Berlin, or an offset like +02:00 (ahead) or -02:00",
                    name);
        return NULL;
    }
    bool is_a_name = (g_ascii_isupper(*name) || *name == '+' || *name == '-') &&
                     !name[strspn(name, G_CSET_A_2_Z G_CSET_a_2_z G_CSET_DIGITS "/_+-:")];
    GTimeZone *zone = is_a_name ? g_time_zone_new_identifier(name) : NULL;
    if (!zone) {
        problem_set(why, "the time zone '%s' is unknown; write it like Europe/Berlin or +02:00",
                    name);
    }
    return zone;
}

static int64_t offset_at(GTimeZone *zone, int64_t utc_seconds)
{
    return g_time_zone_get_offset(
        zone, g_time_zone_find_interval(zone, G_TIME_TYPE_UNIVERSAL, utc_seconds));
}

/* When clocks go back, a time comes twice, and the first counts. When they go forward, it may not
 * come at all, and is then as late as the clocks jumped. Both go by the earlier offset. */
static int64_t instant_ns(GTimeZone *zone, int64_t local_seconds)
{
    int64_t before = offset_at(zone, local_seconds - DAY_SECONDS);
    int64_t after = offset_at(zone, local_seconds + DAY_SECONDS);
    bool has_changed = offset_at(zone, local_seconds - before) != before &&
                       offset_at(zone, local_seconds - after) == after;
    return (local_seconds - (has_changed ? after : before)) * RS_SECOND;
}

time_of_day start_time_local(const start_time *start, int64_t wall_ns)
{
    int64_t seconds = (wall_ns + RS_SECOND / 2) / RS_SECOND;
    return (time_of_day){.dated = true, .seconds = seconds + offset_at(start->zone, seconds)};
}

start_text start_time_in_words(const start_time *start, int64_t wall_ns)
{
    start_text out = {""};
    int minutes = (int)(offset_at(start->zone, (wall_ns + RS_SECOND / 2) / RS_SECOND) / 60);
    text_append(out.text, sizeof out.text, "%s in %s (UTC%c%02d:%02d)",
                time_of_day_in_words(start_time_local(start, wall_ns)).text,
                g_time_zone_get_identifier(start->zone), minutes < 0 ? '-' : '+', abs(minutes) / 60,
                abs(minutes) % 60);
    return out;
}

/* ---- Which day ----------------------------------------------------------------------------- */

/* Its first time after `wall_ns`, or with `days` of -1 the one before that. */
static int64_t occurrence_ns(const start_time *start, int64_t wall_ns, int days)
{
    if (start->when.dated) {
        return instant_ns(start->zone, start->when.seconds);
    }
    int64_t local = start_time_local(start, wall_ns).seconds;
    int64_t seconds = local - local % DAY_SECONDS - DAY_SECONDS + start->when.seconds;
    while (instant_ns(start->zone, seconds) <= wall_ns) {
        seconds += DAY_SECONDS;
    }
    return instant_ns(start->zone, seconds + days * DAY_SECONDS);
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

int64_t start_time_choose(const start_time *start, const rs_match *match, int64_t now_ns)
{
    int64_t last_ns = occurrence_ns(start, now_ns, -1);
    bool joins = !start->when.dated && now_ns - last_ns < LATEST_JOIN_NS &&
                 runs_longer_than(match, now_ns - last_ns);
    return joins ? last_ns : occurrence_ns(start, now_ns, 0);
}

bool start_time_fits(const start_time *start, int64_t wall_ns)
{
    return imaxabs(occurrence_ns(start, wall_ns - RS_SECOND, 0) - wall_ns) < RS_SECOND;
}
