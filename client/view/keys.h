/* A key is the character that it types, whatever the layout. Pure. */
#ifndef CLIENT_VIEW_KEYS_H
#define CLIENT_VIEW_KEYS_H

#include <stdint.h>

/* A code point, or one of these. */
typedef uint32_t key_code;
enum {
    KEY_BACKSPACE = '\b',
    KEY_ENTER = '\r',
    KEY_ESCAPE = 0x1b,
    KEY_LEFT = 0x110000,
    KEY_RIGHT,
    KEY_UP,
    KEY_HOME,
    KEY_END,
    KEY_DELETE
};

/* What a character means as a command, in lower case. One of another script stands for the Latin
 * letter on the same key. `position` is what that key types on a US keyboard, or 0 if that is not
 * known, as in a terminal: then the script's usual layout is assumed. */
key_code key_meaning(key_code typed, char position);

#endif
