#include "client/app/window/scene.h"

#include "client/app/window/dialog.h"
#include "client/app/window/plot.h"

#include <math.h>
#include <stdio.h>

static void draw_status(const painter *pen, box area, const view *shown, const controls *keys)
{
    const palette *colours = &pen->colours;
    style quiet = {pen->small, colours->quiet, WEIGHT_REGULAR, ALIGN_LEFT};
    double gap = 0.7 * pen->small;

    char link[sizeof shown->connection + sizeof shown->figures];
    snprintf(link, sizeof link, "%s %s", shown->connection, shown->figures);
    bool synced = shown->status == RS_STATUS_SYNCED;
    bool holdover = shown->status == RS_STATUS_HOLDOVER;
    style link_look = {pen->small, holdover ? colours->alert : colours->quiet,
                       holdover ? WEIGHT_BOLD : WEIGHT_REGULAR, ALIGN_LEFT};

    /* A full dot when synced, and a ring when not. */
    box dot = box_take_left(&area, 1.1 * pen->small);
    double radius = 0.3 * pen->small;
    canvas_dot(pen->canvas, dot.x + radius, dot.y + dot.height / 2, radius,
               synced ? colours->accent : colours->alert);
    if (!synced) {
        canvas_dot(pen->canvas, dot.x + radius, dot.y + dot.height / 2, 0.55 * radius,
                   colours->ground);
    }
    if (shown->name[0]) {
        box room = {area.x, area.y, 0.3 * area.width, area.height};
        style bold = {pen->small, colours->text, WEIGHT_BOLD, ALIGN_LEFT};
        box_take_left(&area, paint_text(pen, room, bold, shown->name) + gap);
    }
    const char *corner = keys->muted ? "Muted" : "? keys";
    if (keys->muted || area.width > 36 * pen->small) {
        box room = box_take_right(&area, paint_width(pen, quiet, corner));
        paint_text(pen, room, quiet, corner);
        box_take_right(&area, gap);
    }
    paint_text(pen, area, link_look, link);
}

static void draw_bar(const painter *pen, box area, int progress)
{
    canvas_fill(pen->canvas, area, area.height, pen->colours.panel);
    if (progress > 0) {
        area.width = fmax(area.width * progress / VIEW_FULL, area.height);
        canvas_fill(pen->canvas, area, area.height, pen->colours.accent);
    }
}

static double bar_height(const painter *pen)
{
    return 2 * ceil(0.7 * pen->unit);
}

static void draw_unsynced(const painter *pen, box area, const view *shown)
{
    const palette *colours = &pen->colours;
    box foot = {area.x, area.y + area.height - 2.1 * pen->body, area.width, 2.1 * pen->body};
    paint_paragraph(pen, foot, (style){pen->body, colours->alert, WEIGHT_BOLD, ALIGN_CENTRE},
                    shown->notice);
    area = box_inset(area, 0, (area.height - 4.2 * pen->large) / 2);
    paint_text(pen, box_take_top(&area, 1.8 * pen->large),
               (style){1.2 * pen->large, colours->text, WEIGHT_BOLD, ALIGN_CENTRE}, shown->heading);
    paint_text(pen, box_take_top(&area, 1.3 * pen->large),
               (style){0.75 * pen->large, colours->quiet, WEIGHT_REGULAR, ALIGN_CENTRE},
               shown->hint);
    if (shown->status == RS_STATUS_SYNCING) {
        box bar = box_inset(box_take_bottom(&area, bar_height(pen)), 0.3 * area.width, 0);
        draw_bar(pen, bar, shown->progress);
    }
}

static void draw_header(const painter *pen, box *area, const view *shown)
{
    const palette *colours = &pen->colours;
    if (shown->title[0]) {
        double size = fmax(0.85 * pen->body, pen->small);
        paint_text(pen, box_take_top(area, 1.3 * size),
                   (style){size, colours->quiet, WEIGHT_REGULAR, ALIGN_LEFT}, shown->title);
    }
    box row = box_take_top(area, 1.35 * pen->large);
    if (shown->round[0]) {
        style look = {0.75 * pen->large, colours->quiet, WEIGHT_REGULAR, ALIGN_RIGHT};
        box room = {row.x + 0.55 * row.width, row.y + 0.09 * pen->large, 0.45 * row.width,
                    row.height};
        box_take_right(&row, paint_text(pen, room, look, shown->round) + pen->body);
    }
    paint_text(pen, row, (style){pen->large, colours->text, WEIGHT_BOLD, ALIGN_LEFT},
               shown->heading);
}

/* The line under the bar. Its place is always kept, so that the digits stay where they are. */
static void draw_caption(const painter *pen, box area, const view *shown)
{
    const palette *colours = &pen->colours;
    style look = {pen->body, colours->accent, WEIGHT_BOLD, ALIGN_CENTRE};
    if (shown->notice[0]) {
        look.colour = colours->alert;
        paint_paragraph(pen, area, look, shown->notice);
    } else if (shown->state[0] || shown->hint_lit) {
        char text[sizeof shown->state + sizeof shown->hint + 8];
        snprintf(text, sizeof text, "%s%s%s", shown->state,
                 shown->state[0] && shown->hint[0] ? " · " : "", shown->hint);
        look.size = shown->state[0] ? 1.2 * pen->body : pen->body;
        paint_pill(pen, area, look, text);
    } else {
        paint_text(pen, area, look, shown->hint);
    }
}

static void draw_countdown(const painter *pen, box area, const view *shown)
{
    box caption = box_take_bottom(&area, 2.1 * pen->body);
    box_take_bottom(&area, 2 * pen->unit);
    box bar = box_take_bottom(&area, bar_height(pen));
    paint_digits(pen, box_inset(area, 0, fmax(0.1 * area.height, 2.5 * pen->unit)), ALIGN_CENTRE,
                 shown->digits, shown->widest);
    draw_bar(pen, bar, shown->progress);
    draw_caption(pen, caption, shown);
}

static void draw_message(const painter *pen, box *area, const char *message)
{
    double margin = 1.6 * pen->unit;
    style look = {0.8 * pen->large, pen->colours.ground, WEIGHT_BOLD, ALIGN_CENTRE};
    box most = {0, 0, area->width - 4 * margin, 0.36 * area->height};
    double height = fmin(paint_paragraph_height(pen, most, look, message), 0.55 * area->height);
    box card = box_take_bottom(area, height + 2 * margin);
    box_take_bottom(area, 2 * pen->unit);
    canvas_fill(pen->canvas, card, margin, pen->colours.text);
    paint_paragraph(pen, box_inset(card, 2 * margin, (card.height - fmax(height, most.height)) / 2),
                    look, message);
}

static void draw_row(const painter *pen, box area, double size, const view_row *row)
{
    const palette *colours = &pen->colours;
    rgb mark = row->lit ? colours->accent : colours->quiet;
    if (row->own) {
        canvas_fill(pen->canvas, box_inset(area, -0.4 * size, 0), 0.3 * size,
                    rgb_mix(colours->panel, colours->text, 0.12));
    }
    if (row->place[0]) {
        paint_text(pen, box_take_left(&area, 1.8 * size),
                   (style){size, mark, WEIGHT_BOLD, ALIGN_RIGHT}, row->place);
    } else {
        box dot = box_take_left(&area, 0.7 * size);
        double x = dot.x + dot.width / 2;
        canvas_dot(pen->canvas, x, dot.y + dot.height / 2, 0.3 * size, mark);
        if (!row->lit) {
            canvas_dot(pen->canvas, x, dot.y + dot.height / 2, 0.2 * size, colours->panel);
        }
    }
    box_take_left(&area, 0.5 * size);
    style detail = {fmax(0.8 * size, fmin(size, 9)), mark, WEIGHT_REGULAR, ALIGN_RIGHT};
    box_take_right(&area, paint_text(pen, area, detail, row->detail) + 0.5 * size);
    paint_text(pen, area,
               (style){size, colours->text, row->lit ? WEIGHT_BOLD : WEIGHT_REGULAR, ALIGN_LEFT},
               row->name);
}

static void draw_list(const painter *pen, box card, const view *shown)
{
    const double least_height = 9.5;
    style quiet = {fmax(0.8 * pen->body, pen->small), pen->colours.quiet, WEIGHT_BOLD, ALIGN_LEFT};
    canvas_fill(pen->canvas, card, 1.6 * pen->unit, pen->colours.panel);
    box area = box_inset(card, 3 * pen->unit, 1.2 * pen->unit);
    paint_text(pen, box_take_top(&area, fmax(1.7 * quiet.size, 6.5 * pen->unit)), quiet,
               shown->list_heading);

    int fitting = (int)(area.height / least_height);
    int count = shown->row_count <= fitting ? shown->row_count : fitting - 1;
    double height = fmin(area.height / fmax(fmin(shown->row_count, fitting), 1), 2 * pen->body);
    double size = fmin(fmax(0.72 * height, 8), 1.1 * pen->body);
    for (int i = 0; i < count; i++) {
        draw_row(pen, box_take_top(&area, height), size, &shown->rows[i]);
    }
    if (count > 0 && count < shown->row_count) {
        char more[32];
        snprintf(more, sizeof more, "and %d more", shown->row_count - count);
        quiet.size = size;
        paint_text(pen, area, quiet, more);
    }
}

static void draw_match(const painter *pen, box area, const view *shown)
{
    bool wide = area.width > 1.4 * area.height;
    if (shown->message[0]) {
        draw_message(pen, &area, shown->message);
    }
    if (shown->list_heading[0] && wide) {
        draw_list(pen, box_take_right(&area, 0.42 * area.width), shown);
        box_take_right(&area, 5 * pen->unit);
    } else if (shown->list_heading[0]) {
        draw_list(pen, box_take_bottom(&area, 0.45 * area.height), shown);
        box_take_bottom(&area, 2 * pen->unit);
    }
    draw_header(pen, &area, shown);
    draw_countdown(pen, area, shown);
}

void scene_draw(SDL_Surface *canvas, fonts *type, const view *shown, const controls *keys,
                const history *samples)
{
    painter pen = paint_begin(canvas, type, keys->diagnostics ? TONE_RUNNING : shown->tone);
    SDL_FillRect(canvas, NULL, pen.colours.ground);
    box area = box_inset((box){0, 0, canvas->w, canvas->h}, 6 * pen.unit, 2.5 * pen.unit);
    box_take_top(&area, 1.5 * pen.unit);
    draw_status(&pen, box_take_bottom(&area, 1.5 * pen.small), shown, keys);
    box_take_bottom(&area, 1.5 * pen.unit);

    if (keys->diagnostics) {
        plot_draw(&pen, area, shown, samples);
    } else if (shown->digits[0]) {
        draw_match(&pen, area, shown);
    } else {
        draw_unsynced(&pen, area, shown);
    }
    if (keys->dialog != DIALOG_NONE) {
        pen = paint_begin(canvas, type, TONE_RUNNING);
        dialog_draw(&pen, keys, shown->notice);
    }
}
