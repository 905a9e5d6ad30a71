/* What the parts of a frame share: colours, sizes, and ways to set text in a box. */
#ifndef CLIENT_APP_WINDOW_PAINT_H
#define CLIENT_APP_WINDOW_PAINT_H

#include "client/app/window/fonts.h"
#include "client/view/view.h"

typedef struct {
    rgb ground, panel; /* behind everything, and behind a card */
    rgb text, quiet;
    rgb digits, accent;
    rgb alert;
} palette;

typedef struct {
    SDL_Surface *canvas;
    fonts *type;
    palette colours;
    double unit;               /* a ninetieth of a 16:9 screen's height */
    double small, body, large; /* sizes of text */
} painter;

typedef enum {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT
} alignment;

typedef struct {
    double size;
    rgb colour;
    font_weight weight;
    alignment align;
} style;

painter paint_begin(SDL_Surface *canvas, fonts *type, view_tone tone);

double paint_width(const painter *self, style look, const char *text);

/* One line, centred from top to bottom. If it is too wide it shrinks a little, and then ends in an
 * ellipsis. Returns the width drawn. */
double paint_text(const painter *self, box area, style look, const char *text);

/* Wrapped, at the largest size up to the style's that shows all of it. */
void paint_paragraph(const painter *self, box area, style look, const char *text);

/* More than the area's own if the text overflows it even at the smallest size. */
double paint_paragraph_height(const painter *self, box area, style look, const char *text);

/* Bold text on a rounded ground of the style's colour. Returns the width drawn. */
double paint_pill(const painter *self, box area, style look, const char *text);

/* A countdown as large as fits, were it `widest` characters long. Every digit has the same width,
 * so that none moves when another changes. */
void paint_digits(const painter *self, box area, alignment align, const char *digits, int widest);

#endif
