/* Sets text with Pango, which shapes it, orders it, wraps it and finds a font for each character.
 * Text is never taken for markup. */
#ifndef CLIENT_APP_WINDOW_LETTERING_H
#define CLIENT_APP_WINDOW_LETTERING_H

#include "client/app/window/canvas.h"
#include "shared/cli/report.h"

#define CAP_HEIGHT 0.727 /* of capitals and digits, in ems */
#define LEADING    1.3   /* from one line to the next */

typedef enum {
    FACE_REGULAR,
    FACE_BOLD,
    FACE_DIGITS, /* all of one width, so that none moves when another changes */
    FACE_KINDS
} typeface;

typedef struct {
    double size; /* the em, in pixels */
    rgb colour;
    typeface face;
    alignment align;
} style;

/* What a text comes to. The width is in ems, so that it is known before a size is chosen. */
typedef struct {
    int lines;
    double ems;
    bool splits_word; /* one that is longer than a line */
    bool lacks_font;  /* for some character, which is drawn as a box */
} extent;

typedef struct lettering lettering;

lettering *lettering_open(problem *why);
void lettering_close(lettering *self);

/* Makes this the text that the calls below are about, on one line. */
extent lettering_set(lettering *self, typeface face, const char *text);

/* Breaks it into lines. If `most_lines` is not 0, what is beyond them gives way to an ellipsis. */
extent lettering_wrap(lettering *self, double ems, int most_lines);

/* Both take offsets in bytes. The caret has no width, and stands where lettering_draw would. */
void lettering_underline(lettering *self, size_t from, size_t to);
box lettering_caret(const lettering *self, box area, style look, size_t offset);

/* Centred from top to bottom. */
void lettering_draw(const lettering *self, SDL_Surface *canvas, box area, style look);

#endif
