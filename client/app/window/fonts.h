/* Text in the machine's own fonts: Inter, and for each character that it lacks, the next font that
 * has it. Widths are in ems, so that a layout can be worked out before its size is known. */
#ifndef CLIENT_APP_WINDOW_FONTS_H
#define CLIENT_APP_WINDOW_FONTS_H

#include "client/app/window/canvas.h"
#include "shared/cli/report.h"

#define FONT_CAP_HEIGHT 0.727 /* of capitals and digits, in ems */

typedef enum {
    WEIGHT_REGULAR,
    WEIGHT_BOLD,
    WEIGHT_KINDS
} font_weight;

typedef struct fonts fonts;

fonts *fonts_open(problem *why);
void fonts_close(fonts *self);

double fonts_width(fonts *self, font_weight weight, const char *text);

/* How many bytes fit in `ems`. It never parts a character from its accents. */
size_t fonts_fit(fonts *self, font_weight weight, const char *text, double ems);

/* `size` is the em in pixels. */
void fonts_draw(fonts *self, font_weight weight, const char *text, SDL_Surface *canvas, double x,
                double baseline, int size, rgb colour);

#endif
