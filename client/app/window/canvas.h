/* Smooth-edged shapes on a 32-bit surface.
 *
 * A screen changes about once a second, so it is drawn in memory. It then looks the same on every
 * machine, and can be tested without a display. */
#ifndef CLIENT_APP_WINDOW_CANVAS_H
#define CLIENT_APP_WINDOW_CANVAS_H

#include <SDL.h>
#include <cairo.h>

typedef uint32_t rgb; /* 0xRRGGBB */

typedef struct {
    double x, y, width, height;
} box;

typedef enum {
    ALIGN_LEFT,
    ALIGN_CENTRE,
    ALIGN_RIGHT
} alignment;

SDL_Surface *canvas_create(int width, int height);

/* For the caller to draw with, and then to pass to cairo_destroy. */
cairo_t *canvas_pen(SDL_Surface *canvas, rgb colour);

rgb rgb_mix(rgb from, rgb to, double share);

/* Each cuts a strip off `area` and returns it. */
box box_take_top(box *area, double height);
box box_take_bottom(box *area, double height);
box box_take_left(box *area, double width);
box box_take_right(box *area, double width);

box box_inset(box area, double across, double down);

/* Where the left edge of something so wide goes. */
double box_align(box area, alignment align, double width);

void canvas_fill(SDL_Surface *canvas, box area, double radius, rgb colour);
void canvas_dot(SDL_Surface *canvas, double x, double y, double radius, rgb colour);
void canvas_line(SDL_Surface *canvas, double x0, double y0, double x1, double y1, double width,
                 rgb colour);

/* Darkens everything, behind a dialog. */
void canvas_dim(SDL_Surface *canvas);

#endif
