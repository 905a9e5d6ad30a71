#include "client/app/window/canvas.h"

#include <math.h>

SDL_Surface *canvas_create(int width, int height)
{
    return SDL_CreateRGBSurfaceWithFormat(0, width, height, 32, SDL_PIXELFORMAT_RGB888);
}

rgb rgb_mix(rgb from, rgb to, double share)
{
    rgb mixed = 0;
    for (unsigned shift = 0; shift < 24; shift += 8) {
        double start = from >> shift & 0xff;
        mixed |= (rgb)lround(start + ((to >> shift & 0xff) - start) * share) << shift;
    }
    return mixed;
}

box box_take_top(box *area, double height)
{
    box strip = {area->x, area->y, area->width, fmin(height, area->height)};
    area->y += strip.height;
    area->height -= strip.height;
    return strip;
}

box box_take_bottom(box *area, double height)
{
    height = fmin(height, area->height);
    area->height -= height;
    return (box){area->x, area->y + area->height, area->width, height};
}

box box_take_left(box *area, double width)
{
    box strip = {area->x, area->y, fmin(width, area->width), area->height};
    area->x += strip.width;
    area->width -= strip.width;
    return strip;
}

box box_take_right(box *area, double width)
{
    width = fmin(width, area->width);
    area->width -= width;
    return (box){area->x + area->width, area->y, width, area->height};
}

box box_inset(box area, double across, double down)
{
    return (box){area.x + across, area.y + down, fmax(area.width - 2 * across, 0),
                 fmax(area.height - 2 * down, 0)};
}

double box_align(box area, alignment align, double width)
{
    double spare = area.width - width;
    return area.x + (align == ALIGN_LEFT ? 0 : align == ALIGN_CENTRE ? spare / 2 : spare);
}

cairo_t *canvas_pen(SDL_Surface *canvas, rgb colour)
{
    cairo_surface_t *pixels = cairo_image_surface_create_for_data(
        canvas->pixels, CAIRO_FORMAT_RGB24, canvas->w, canvas->h, canvas->pitch);
    cairo_t *pen = cairo_create(pixels);
    cairo_surface_destroy(pixels);
    cairo_set_source_rgb(pen, (colour >> 16 & 0xff) / 255.0, (colour >> 8 & 0xff) / 255.0,
                         (colour & 0xff) / 255.0);
    return pen;
}

/* Straight edges are put on whole pixels, which keeps them sharp. */
void canvas_fill(SDL_Surface *canvas, box area, double radius, rgb colour)
{
    area = (box){round(area.x), round(area.y), round(area.x + area.width) - round(area.x),
                 round(area.y + area.height) - round(area.y)};
    radius = fmax(fmin(radius, fmin(area.width, area.height) / 2), 0);
    box centres = box_inset(area, radius, radius);
    double right = centres.x + centres.width;
    double bottom = centres.y + centres.height;
    cairo_t *pen = canvas_pen(canvas, colour);
    cairo_arc(pen, right, bottom, radius, 0, M_PI / 2);
    cairo_arc(pen, centres.x, bottom, radius, M_PI / 2, M_PI);
    cairo_arc(pen, centres.x, centres.y, radius, M_PI, 3 * M_PI / 2);
    cairo_arc(pen, right, centres.y, radius, 3 * M_PI / 2, 2 * M_PI);
    cairo_fill(pen);
    cairo_destroy(pen);
}

void canvas_dot(SDL_Surface *canvas, double x, double y, double radius, rgb colour)
{
    canvas_line(canvas, x, y, x, y, 2 * radius, colour);
}

void canvas_line(SDL_Surface *canvas, double x0, double y0, double x1, double y1, double width,
                 rgb colour)
{
    cairo_t *pen = canvas_pen(canvas, colour);
    cairo_set_line_width(pen, width);
    cairo_set_line_cap(pen, CAIRO_LINE_CAP_ROUND);
    cairo_move_to(pen, x0, y0);
    cairo_line_to(pen, x1, y1);
    cairo_stroke(pen);
    cairo_destroy(pen);
}

void canvas_dim(SDL_Surface *canvas)
{
    cairo_t *pen = canvas_pen(canvas, 0);
    cairo_paint_with_alpha(pen, 0.75);
    cairo_destroy(pen);
}
