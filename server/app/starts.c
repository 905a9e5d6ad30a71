#include "server/app/starts.h"

#include "shared/cli/duration.h"
#include "shared/cli/json_event.h"
#include "shared/cli/text.h"
#include "shared/os/clock.h"

#include <inttypes.h>

/* An update cannot be refused for another room's sake, as a reload can. But each is a save. */
#define MOST_SINGLE_UPDATES 16

typedef struct {
    int64_t server_ns;
    int64_t wall_ns;
} instant;

static instant read_clocks(const rs_authority *authority)
{
    instant now = {.wall_ns = clock_read(CLOCK_REALTIME)};
    rs_authority_server_time(authority, rs_now(), &now.server_ns);
    return now;
}

static int64_t wall_time(instant now, int64_t server_ns)
{
    return now.wall_ns + (server_ns - now.server_ns);
}

bool starts_settle(match_file *file, const rs_authority *authority)
{
    rs_match *match = &file->match;
    if (match->start != RS_START_AT) {
        return false;
    }
    instant now = read_clocks(authority);
    rs_reading room = {.size = sizeof room};
    if (rs_authority_read(authority, match->room, rs_now(), &room) == RS_OK &&
        room.start == RS_START_AT && start_time_fits(&file->start, wall_time(now, room.start_ns))) {
        match->start_ns = room.start_ns;
        return false;
    }
    match->start_ns =
        now.server_ns + (start_time_choose(&file->start, match, now.wall_ns) - now.wall_ns);
    return true;
}

void starts_follow(const GPtrArray *files, rs_authority *authority)
{
    const rs_match **all = g_new(const rs_match *, files->len);
    const rs_match *moved[MOST_SINGLE_UPDATES];
    size_t count = 0;
    for (unsigned i = 0; i < files->len; i++) {
        match_file *file = files->pdata[i];
        all[i] = &file->match;
        if (starts_settle(file, authority)) {
            moved[count++ % MOST_SINGLE_UPDATES] = all[i];
        }
    }
    if (count > MOST_SINGLE_UPDATES) {
        rs_authority_reload(authority, all, files->len, rs_now());
    }
    for (size_t i = 0; count <= MOST_SINGLE_UPDATES && i < count; i++) {
        rs_authority_update_room(authority, moved[i], rs_now());
    }
    g_free(all);
}

static void tell_how_to_give_a_date(const match_file *file, int64_t start_wall_ns, journal *log)
{
    time_of_day next = start_time_local(&file->start, start_wall_ns);
    next.seconds += DAY_SECONDS;
    journal_warn(log,
                 "%s: %s has passed, so a match that has not begun joins where it would stand; to "
                 "wait for the next, give a date: start = %s",
                 file->start_source, time_of_day_format(file->start.when).text,
                 time_of_day_format(next).text);
}

void starts_tell(const match_file *file, const rs_authority *authority, journal *log)
{
    const rs_match *match = &file->match;
    if (match->start != RS_START_AT) {
        return;
    }
    instant now = read_clocks(authority);
    int64_t wall_ns = wall_time(now, match->start_ns);
    int64_t ahead_ns = match->start_ns - now.server_ns;
    char words[sizeof(start_text)];
    text_escape(words, sizeof words, start_time_in_words(&file->start, wall_ns).text);
    json_t *fields = json_pack("{ss sI ss}", "room", match->room, "server_us",
                               json_us(match->start_ns), "text", words);
    journal_write(log, json_event("scheduled", rs_now(), fields), "[%s] the start is %s, %s %s",
                  match->room, words,
                  duration_in_words(imaxabs(ahead_ns) / RS_SECOND * RS_SECOND).text,
                  ahead_ns < 0 ? "ago" : "from now");
    if (ahead_ns < 0 && !file->start.when.dated) {
        tell_how_to_give_a_date(file, wall_ns, log);
    }
}
