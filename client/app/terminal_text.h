/* Lays a view out as text for a terminal or a pipe. Pure. */
#ifndef CLIENT_APP_TERMINAL_TEXT_H
#define CLIENT_APP_TERMINAL_TEXT_H

#include "client/view/controls.h"
#include "client/view/view.h"

#define PAGE_SIZE_BYTES 32768

typedef struct {
    char text[PAGE_SIZE_BYTES];
} page;

typedef enum {
    COLOURS_NONE,
    COLOURS_256,
    COLOURS_EXACT
} colour_depth;

/* Plain lines for what differs from `before`; empty if nothing does. */
void terminal_text_lines(page *out, const view *shown, const view *before);

/* Everything that redraws a screen of this size, with escape sequences. */
void terminal_text_screen(page *out, const view *shown, const controls *keys, int columns, int rows,
                          colour_depth depth);

#endif
