/* Smooth-edged shapes on a 32-bit surface.
 *
 * A screen changes about once a second, so it is drawn in memory. It then looks the same on every
 * machine, and can be tested without a display. */
#ifndef CLIENT_APP_WINDOW_CANVAS_H
#define CLIENT_APP_WINDOW_CANVAS_H

#include <SDL.h>

typedef uint32_t rgb; /* 0xRRGGBB */

typedef struct {
    double x, y, width, height;
} box;

SDL_Surface *canvas_create(int width, int height);

rgb rgb_mix(rgb from, rgb to, double share);

/* Each cuts a strip off `area` and returns it. */
box box_take_top(box *area, double height);
box box_take_bottom(box *area, double height);
box box_take_left(box *area, double width);
box box_take_right(box *area, double width);

box box_inset(box area, double across, double down);

void canvas_fill(SDL_Surface *canvas, box area, double radius, rgb colour);
void canvas_dot(SDL_Surface *canvas, double x, double y, double radius, rgb colour);
void canvas_line(SDL_Surface *canvas, double x0, double y0, double x1, double y1, double width,
                 rgb colour);

/* Darkens everything, behind a dialog. */
void canvas_dim(SDL_Surface *canvas);

#endif
