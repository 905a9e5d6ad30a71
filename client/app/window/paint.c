#include "client/app/window/paint.h"

#include <math.h>

#define SMALLEST_TEXT 7
#define SLACK         0.5 /* pixels by which text may overhang, so that rounding cuts nothing */

painter paint_begin(SDL_Surface *canvas, lettering *type, view_palette colours)
{
    bool is_strip = canvas->w >= 3 * canvas->h;
    double across = fmin(canvas->w, canvas->h) / (is_strip ? 55 : 90);
    double unit = fmin(sqrt((double)canvas->w * canvas->h) / 120, across);
    return (painter){
        .canvas = canvas,
        .type = type,
        .colours = colours,
        .unit = unit,
        .small = round(fmax(2.1 * unit, 10)),
        .body = round(fmax(3.7 * unit, 12)),
        .large = round(fmax(6.6 * unit, 16)),
        .is_strip = is_strip,
    };
}

double paint_width(const painter *self, style look, const char *text)
{
    return lettering_set(self->type, look.face, text).ems * look.size;
}

double paint_text(const painter *self, box area, style look, const char *text)
{
    extent set = lettering_set(self->type, look.face, text);
    if (set.ems * look.size > area.width + SLACK) {
        double least = fmin(look.size, fmax(0.7 * look.size, SMALLEST_TEXT + 2));
        look.size = fmax(area.width / set.ems, least);
    }
    if (set.ems * look.size > area.width + SLACK) {
        if (area.width < 2 * look.size) {
            return 0;
        }
        set = lettering_wrap(self->type, area.width / look.size, 1);
    }
    lettering_draw(self->type, self->canvas, area, look);
    return set.ems * look.size;
}

/* Shrinks `look` until the text fits or is down to `least`, and returns the number of lines. It
 * shrinks as far as `small` rather than break a word. */
static int shrink(const painter *self, box area, style *look, double least, const char *text)
{
    extent set = lettering_set(self->type, look->face, text);
    double filling = sqrt(area.width * area.height / (fmax(set.ems, 1) * LEADING));
    double most = fmin(look->size, fmin(filling, (area.height + SLACK) / LEADING));
    look->size = fmax(most, fmin(least, look->size));
    if (set.ems * look->size <= area.width + SLACK) {
        return 1;
    }
    for (;;) {
        set = lettering_wrap(self->type, area.width / look->size, 0);
        bool fits = set.lines * look->size * LEADING <= area.height + SLACK;
        if ((fits && (!set.splits_word || look->size <= self->small)) || look->size <= least) {
            return set.lines;
        }
        look->size = fmax(0.94 * look->size, least);
    }
}

style paint_fit(const painter *self, box area, style look, const char *text)
{
    int lines = shrink(self, area, &look, SMALLEST_TEXT, text);
    int room = (int)fmax((area.height + SLACK) / (look.size * LEADING) + 0.01, 1);
    if (lines > room) {
        lettering_wrap(self->type, area.width / look.size, room);
    }
    return look;
}

void paint_paragraph(const painter *self, box area, style look, const char *text)
{
    look = paint_fit(self, area, look, text);
    lettering_draw(self->type, self->canvas, area, look);
}

double paint_paragraph_height(const painter *self, box area, style look, const char *text)
{
    int lines = shrink(self, area, &look, self->small, text);
    return lines * look.size * LEADING;
}

void paint_pill(const painter *self, box area, style look, const char *text)
{
    style letters = {look.size, self->colours.ground, FACE_BOLD, ALIGN_CENTRE};
    double margin = 0.8 * look.size;
    double height = round(1.7 * look.size);
    double width = fmin(paint_width(self, letters, text) + 2 * margin, area.width);
    box pill = {box_align(area, look.align, width), round(area.y + (area.height - height) / 2),
                width, height};
    canvas_fill(self->canvas, pill, height, look.colour);
    paint_text(self, box_inset(pill, margin, 0), letters, text);
}

void paint_bar(const painter *self, box area, int progress)
{
    canvas_fill(self->canvas, area, area.height, self->colours.panel);
    if (progress > 0) {
        area.width = fmax(area.width * progress / VIEW_FULL, area.height);
        canvas_fill(self->canvas, area, area.height, self->colours.accent);
    }
}
