#include "server/match/match_keys.h"

#include "server/match/match_quote.h"
#include "server/match/match_value.h"

#include <strings.h>

#define MOST_PLAYERS 1000000

static const struct {
    const char *name;
    value_kind kind;
    bool may_be_empty;
} KEYS[MATCH_KEY_COUNT] = {
    [MATCH_KEY_ROOM] = {.name = "room"},
    [MATCH_KEY_TITLE] = {.name = "title", .kind = VALUE_FREE_TEXT, .may_be_empty = true},
    [MATCH_KEY_ROUNDS] = {.name = "rounds"},
    [MATCH_KEY_START] = {.name = "start"},
    [MATCH_KEY_ZONE] = {.name = "zone"},
    [MATCH_KEY_MIN_PLAYERS] = {.name = "min_players"},
    [MATCH_KEY_LABEL] = {.name = "label", .kind = VALUE_FREE_TEXT},
    [MATCH_KEY_LENGTH] = {.name = "length"},
    [MATCH_KEY_WARN] = {.name = "warn", .may_be_empty = true},
    [MATCH_KEY_END] = {.name = "end"},
    [MATCH_KEY_ONCE] = {.name = "once"},
    [MATCH_KEY_BETWEEN] = {.name = "between"},
    [MATCH_KEY_BUZZER] = {.name = "buzzer"},
    [MATCH_KEY_LOCKOUT] = {.name = "lockout"},
    [MATCH_KEY_COLOUR] = {.name = "colour", .kind = VALUE_COLOUR},
    [MATCH_KEY_COUNTS] = {.name = "count"},
};

const char *match_key_name(match_key key)
{
    return KEYS[key].name;
}

match_key match_key_named(const char *name)
{
    match_key key = 0;
    while (key < MATCH_KEY_COUNT && strcasecmp(KEYS[key].name, name) != 0) {
        key++;
    }
    return strcasecmp(name, "color") == 0 ? MATCH_KEY_COLOUR : key;
}

static bool set_match_key(match_file *file, match_key key, const char *value, problem *why)
{
    rs_match *match = &file->match;
    switch (key) {
    case MATCH_KEY_ROOM:
        return match_keep_text(file, value, RS_NAME_SIZE, &match->room, why);
    case MATCH_KEY_TITLE:
        return match_keep_text(file, value, RS_TITLE_SIZE, &match->title, why);
    case MATCH_KEY_ROUNDS:
        return strcasecmp(value, "endless") == 0 ||
               match_value_count(value, 0, RS_MAX_ROUNDS, &match->rounds, why);
    case MATCH_KEY_START:
        return match_value_start(value, &match->start, &file->start.when, why);
    case MATCH_KEY_ZONE:
        file->start.zone = start_time_zone(value, why);
        return file->start.zone && match_keep_text(file, value, RS_NAME_SIZE, &file->zone, why);
    default:
        return match_value_count(value, 1, MOST_PLAYERS, &match->min_players, why);
    }
}

static bool set_phase_key(match_file *file, rs_phase *phase, match_key key, char *value,
                          problem *why)
{
    switch (key) {
    case MATCH_KEY_LABEL:
        return match_keep_text(file, value, RS_TITLE_SIZE, &phase->label, why);
    case MATCH_KEY_LENGTH:
        return match_value_duration(value, RS_MILLISECOND, &phase->length_ns, why);
    case MATCH_KEY_WARN:
        return match_value_warnings(value, phase->warn_ns, why);
    case MATCH_KEY_END:
        return match_value_end(value, &phase->end, why);
    case MATCH_KEY_ONCE:
        return match_value_flag(value, &phase->once, why);
    case MATCH_KEY_BETWEEN:
        return match_value_flag(value, &phase->between, why);
    case MATCH_KEY_BUZZER:
        return match_value_buzzer(value, phase, why);
    case MATCH_KEY_LOCKOUT:
        return match_value_duration(value, 0, &phase->lockout_ns, why);
    case MATCH_KEY_COLOUR:
        return match_value_colour(value, &phase->colour, why);
    default:
        return match_value_direction(value, &phase->counts_up, why);
    }
}

bool match_key_set(match_file *file, rs_phase *phase, match_key key, char *value, problem *why)
{
    if (!match_quote_unwrap(value, KEYS[key].kind, why)) {
        return false;
    }
    if (!*value && !KEYS[key].may_be_empty) {
        return problem_set(why, "the value is missing");
    }
    return key < MATCH_FIRST_PHASE_KEY ? set_match_key(file, key, value, why)
                                       : set_phase_key(file, phase, key, value, why);
}
