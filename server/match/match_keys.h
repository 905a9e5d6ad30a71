/* The keys of a match file, and what each one sets. */
#ifndef SERVER_MATCH_MATCH_KEYS_H
#define SERVER_MATCH_MATCH_KEYS_H

#include "server/match/match_data.h"

typedef enum {
    MATCH_KEY_ROOM,
    MATCH_KEY_TITLE,
    MATCH_KEY_ROUNDS,
    MATCH_KEY_START,
    MATCH_KEY_ZONE,
    MATCH_KEY_MIN_PLAYERS,

    /* A phase's */
    MATCH_KEY_LABEL,
    MATCH_KEY_LENGTH,
    MATCH_KEY_WARN,
    MATCH_KEY_END,
    MATCH_KEY_ONCE,
    MATCH_KEY_BETWEEN,
    MATCH_KEY_BUZZER,
    MATCH_KEY_LOCKOUT,
    MATCH_KEY_COLOUR,
    MATCH_KEY_COUNTS,
    MATCH_KEY_COUNT
} match_key;

#define MATCH_FIRST_PHASE_KEY MATCH_KEY_LABEL

const char *match_key_name(match_key key);

/* MATCH_KEY_COUNT if there is none. */
match_key match_key_named(const char *name);

/* `value` is as it stands after the =, and is edited in place. On success, `why` is left alone or
 * says how else the value may be meant. */
bool match_key_set(match_file *file, rs_phase *phase, match_key key, char *value, problem *why);

#endif
