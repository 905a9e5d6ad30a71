/* Turns the bytes that a terminal sends into keys and pastes, however they are split. Pure. */
#ifndef CLIENT_APP_TERMINAL_KEYS_H
#define CLIENT_APP_TERMINAL_KEYS_H

#include "client/view/keys.h"
#include "roundsync.h"

/* Start from zeros, with the first three fields filled in. */
typedef struct {
    void (*press)(void *user, key_code key, const char *text); /* null unless it types something */
    void (*paste)(void *user, const char *text);
    void *user;

    char held[16]; /* the start of a character or of an escape sequence */
    size_t held_length;
    bool pasting;
    char pasted[4 * RS_TEXT_SIZE]; /* what is cut off here is too long for a message anyway */
    size_t pasted_length;
} key_reader;

void key_reader_feed(key_reader *self, const char *bytes, size_t length);

/* Esc also begins what other keys send, so it is held until no more follows. Flush it then. */
bool key_reader_holds_escape(const key_reader *self);
void key_reader_flush(key_reader *self);

#endif
