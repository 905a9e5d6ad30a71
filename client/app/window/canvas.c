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

static rgb *pixel_at(SDL_Surface *canvas, int x, int y)
{
    return (rgb *)canvas->pixels + (ptrdiff_t)y * (canvas->pitch / 4) + x;
}

/* Colours a pixel whose centre lies `depth` inside a shape's edge. */
static void cover(SDL_Surface *canvas, int x, int y, double depth, rgb colour)
{
    if (depth > -0.5) {
        rgb *pixel = pixel_at(canvas, x, y);
        *pixel = rgb_mix(*pixel, colour, fmin(depth + 0.5, 1));
    }
}

/* The pixels that `area` touches and the clip rectangle allows. */
static SDL_Rect touched(const SDL_Surface *canvas, box area)
{
    const SDL_Rect *clip = &canvas->clip_rect;
    double left = fmax(floor(area.x), clip->x);
    double top = fmax(floor(area.y), clip->y);
    double right = fmin(ceil(area.x + area.width), clip->x + clip->w);
    double bottom = fmin(ceil(area.y + area.height), clip->y + clip->h);
    if (right <= left || bottom <= top) {
        return (SDL_Rect){0};
    }
    return (SDL_Rect){(int)left, (int)top, (int)(right - left), (int)(bottom - top)};
}

static void fill_corner(SDL_Surface *canvas, box corner, double x, double y, rgb colour)
{
    SDL_Rect span = touched(canvas, corner);
    for (int row = span.y; row < span.y + span.h; row++) {
        for (int column = span.x; column < span.x + span.w; column++) {
            cover(canvas, column, row, corner.width - hypot(column + 0.5 - x, row + 0.5 - y),
                  colour);
        }
    }
}

/* Straight edges are put on whole pixels, which keeps them sharp. */
void canvas_fill(SDL_Surface *canvas, box area, double radius, rgb colour)
{
    area = (box){round(area.x), round(area.y), round(area.x + area.width) - round(area.x),
                 round(area.y + area.height) - round(area.y)};
    radius = floor(fmin(radius, fmin(area.width, area.height) / 2));
    SDL_Rect bands[] = {touched(canvas, box_inset(area, radius, 0)),
                        touched(canvas, box_inset(area, 0, radius))};
    SDL_FillRects(canvas, bands, radius > 0 ? 2 : 1, colour);
    box centres = box_inset(area, radius, radius);
    for (int corner = 0; corner < 4; corner++) {
        int right = corner % 2;
        int lower = corner / 2;
        double x = centres.x + right * centres.width;
        double y = centres.y + lower * centres.height;
        fill_corner(canvas, (box){x - !right * radius, y - !lower * radius, radius, radius}, x, y,
                    colour);
    }
}

void canvas_dot(SDL_Surface *canvas, double x, double y, double radius, rgb colour)
{
    canvas_line(canvas, x, y, x, y, 2 * radius, colour);
}

void canvas_line(SDL_Surface *canvas, double x0, double y0, double x1, double y1, double width,
                 rgb colour)
{
    double dx = x1 - x0;
    double dy = y1 - y0;
    double square = fmax(dx * dx + dy * dy, 1e-9);
    box ends = {fmin(x0, x1), fmin(y0, y1), fabs(dx), fabs(dy)};
    SDL_Rect span = touched(canvas, box_inset(ends, -width, -width));
    for (int row = span.y; row < span.y + span.h; row++) {
        for (int column = span.x; column < span.x + span.w; column++) {
            double x = column + 0.5 - x0;
            double y = row + 0.5 - y0;
            double along = fmin(fmax((x * dx + y * dy) / square, 0), 1);
            cover(canvas, column, row, width / 2 - hypot(x - along * dx, y - along * dy), colour);
        }
    }
}

void canvas_dim(SDL_Surface *canvas)
{
    for (int y = 0; y < canvas->h; y++) {
        rgb *row = pixel_at(canvas, 0, y);
        for (int x = 0; x < canvas->w; x++) {
            row[x] = row[x] >> 2 & 0x3f3f3f;
        }
    }
}
