#include "client/app/window/list.h"

#include <math.h>
#include <stdio.h>

static void draw_row(const painter *pen, box area, double size, const view_row *row)
{
    const view_palette *colours = &pen->colours;
    rgb mark = row->lit ? colours->accent : colours->quiet;
    if (row->own) {
        canvas_fill(pen->canvas, box_inset(area, -0.4 * size, 0), 0.3 * size,
                    rgb_mix(colours->panel, colours->text, 0.12));
    }
    if (row->place[0]) {
        paint_text(pen, box_take_left(&area, 1.8 * size),
                   (style){size, mark, FACE_BOLD, ALIGN_RIGHT}, row->place);
    } else {
        box dot = box_take_left(&area, 0.7 * size);
        double x = dot.x + dot.width / 2;
        canvas_dot(pen->canvas, x, dot.y + dot.height / 2, 0.3 * size, mark);
        if (!row->lit) {
            canvas_dot(pen->canvas, x, dot.y + dot.height / 2, 0.2 * size, colours->panel);
        }
    }
    box_take_left(&area, 0.5 * size);
    style detail = {fmax(0.8 * size, fmin(size, 9)), mark, FACE_REGULAR, ALIGN_RIGHT};
    box_take_right(&area, paint_text(pen, area, detail, row->detail) + 0.5 * size);
    paint_text(pen, area,
               (style){size, colours->text, row->lit ? FACE_BOLD : FACE_REGULAR, ALIGN_LEFT},
               row->name);
}

void list_draw(const painter *pen, box card, const view *shown)
{
    const double least_height = 9.5;
    style quiet = {fmax(0.8 * pen->body, pen->small), pen->colours.quiet, FACE_BOLD, ALIGN_LEFT};
    canvas_fill(pen->canvas, card, 1.6 * pen->unit, pen->colours.panel);
    box area = box_inset(card, 3 * pen->unit, 1.2 * pen->unit);
    paint_text(pen, box_take_top(&area, fmax(1.7 * quiet.size, 6.5 * pen->unit)), quiet,
               shown->list_heading);

    bool crowded = shown->row_count * 1.5 * pen->body > area.height;
    int columns = crowded && area.width > area.height ? 2 : 1;
    int rows =
        SDL_min((shown->row_count + columns - 1) / columns, (int)(area.height / least_height));
    int count = shown->row_count <= rows * columns ? shown->row_count : rows * columns - 1;
    double height = fmin(area.height / SDL_max(rows, 1), 2 * pen->body);
    double size = fmin(fmax(0.72 * height, 8), 1.1 * pen->body);
    double width = (area.width - (columns - 1) * size) / columns;
    for (int i = 0; i < rows * columns && i < shown->row_count; i++) {
        int column = i / rows;
        box cell = {area.x + column * (width + size), area.y + i % rows * height, width, height};
        if (i < count) {
            draw_row(pen, cell, size, &shown->rows[i]);
        } else {
            char more[32];
            snprintf(more, sizeof more, "and %d more", shown->row_count - count);
            quiet.size = size;
            paint_text(pen, cell, quiet, more);
        }
    }
}
