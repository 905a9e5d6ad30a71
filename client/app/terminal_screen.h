/* Lays a view out on a terminal's whole screen. Pure. */
#ifndef CLIENT_APP_TERMINAL_SCREEN_H
#define CLIENT_APP_TERMINAL_SCREEN_H

#include "client/app/terminal_text.h"
#include "client/view/controls.h"

typedef enum {
    COLOURS_NONE,
    COLOURS_256,
    COLOURS_EXACT
} colour_depth;

/* Everything that redraws a screen of this size, with escape sequences. */
void terminal_screen_draw(page *out, const view *shown, const controls *keys, int columns, int rows,
                          colour_depth depth);

#endif
