#include "client/app/window/dialog.h"
#include "shared/cli/text.h"

#include <math.h>

/* Draws a card in the middle, and returns the room inside it. */
static box open_card(const painter *pen, double width, double height)
{
    double margin = 4 * pen->unit;
    width = fmin(width + 2 * margin, pen->canvas->w - margin);
    height = fmin(height + 2 * margin, pen->canvas->h - margin);
    box card = {(pen->canvas->w - width) / 2, (pen->canvas->h - height) / 2, width, height};
    canvas_dim(pen->canvas);
    canvas_fill(pen->canvas, card, 2 * pen->unit, pen->colours.panel);
    return box_inset(card, margin, margin);
}

static int count_keys(bool for_operator)
{
    int count = 0;
    for (const key_help *help = controls_help(); help->keys; help++) {
        count += help->operator_only == for_operator;
    }
    return count;
}

static void draw_key_column(const painter *pen, box area, double row_height, bool for_operator)
{
    const palette *colours = &pen->colours;
    double size = fmin(0.9 * pen->body, 0.7 * row_height);
    paint_text(pen, box_take_top(&area, row_height),
               (style){size, colours->quiet, WEIGHT_BOLD, ALIGN_LEFT},
               for_operator ? "Operator" : "Keys");
    for (const key_help *help = controls_help(); help->keys; help++) {
        if (help->operator_only == for_operator) {
            box row = box_take_top(&area, row_height);
            paint_text(pen, box_take_left(&row, 4 * size),
                       (style){size, colours->accent, WEIGHT_BOLD, ALIGN_LEFT}, help->keys);
            paint_text(pen, row, (style){size, colours->text, WEIGHT_REGULAR, ALIGN_LEFT},
                       help->effect);
        }
    }
}

static void draw_keys(const painter *pen, bool is_operator)
{
    int rows = 1 + SDL_max(count_keys(false), count_keys(true));
    int columns = is_operator ? 2 : 1;
    box area = open_card(pen, columns * 13.5 * pen->body, rows * 1.6 * pen->body);
    draw_key_column(pen, box_take_left(&area, area.width / columns), area.height / rows, false);
    if (is_operator) {
        draw_key_column(pen, area, area.height / rows, true);
    }
}

static void draw_question(const painter *pen, const controls *keys, const char *notice)
{
    const palette *colours = &pen->colours;
    bool typing = controls_editing(keys);
    box area = open_card(pen, 28 * pen->body, (typing ? 10 : 4) * pen->body);
    paint_text(pen, box_take_top(&area, 2 * pen->body),
               (style){1.1 * pen->body, colours->text, WEIGHT_BOLD, ALIGN_CENTRE}, keys->question);
    paint_text(pen, box_take_bottom(&area, 1.8 * pen->body),
               (style){fmax(0.8 * pen->body, pen->small), *notice ? colours->alert : colours->quiet,
                       WEIGHT_REGULAR, ALIGN_CENTRE},
               *notice ? notice : controls_answers(keys));
    if (typing) {
        char draft[VIEW_TEXT_SIZE];
        text_escape(draft, sizeof draft - 1, keys->draft.text);
        text_append(draft, sizeof draft, "|");
        box field = box_inset(area, 0, pen->unit);
        canvas_fill(pen->canvas, field, pen->unit, colours->ground);
        paint_paragraph(pen, box_inset(field, 2 * pen->unit, pen->unit),
                        (style){1.1 * pen->body, colours->text, WEIGHT_REGULAR, ALIGN_CENTRE},
                        draft);
    }
}

void dialog_draw(const painter *pen, const controls *keys, const char *notice)
{
    if (keys->dialog == DIALOG_KEYS) {
        draw_keys(pen, keys->is_operator);
    } else if (keys->question[0]) {
        draw_question(pen, keys, controls_editing(keys) ? notice : "");
    }
}
