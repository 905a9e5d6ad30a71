/* SDL's events as the keys of keys.h: the character typed, and when. */
#ifndef CLIENT_APP_WINDOW_KEYBOARD_H
#define CLIENT_APP_WINDOW_KEYBOARD_H

#include "client/view/keys.h"

#include <SDL.h>
#include <stdbool.h>

#define KEY_PASTE 0x16 /* Ctrl+V or Shift+Insert */

typedef struct {
    bool on_x11;
    bool editing;
    int textless;           /* keys that were queued before SDL began to take text */
    SDL_KeyboardEvent down; /* the latest */
    int64_t down_ns;

    /* X's own event comes just before SDL's, and knows more. Both are 0 without one. */
    key_code x11_typed;
    int64_t x11_ns;
} keyboard;

keyboard keyboard_open(void);

/* While a line is edited, its characters come as SDL's text events, and not as keys. Only one
 * that was typed right after the key that opened the editor may still come as a key. */
void keyboard_set_editing(keyboard *self, bool editing);

/* Pass it every event. Returns 0 unless it is a key, which was then pressed at `down_ns`. */
key_code keyboard_read(keyboard *self, const SDL_Event *event);

#endif
