#include "client/app/window/strip.h"

#include "client/app/window/digits.h"

#include <math.h>
#include <string.h>

#define RAGGED      1.25 /* what wrapping adds to the length of a text */
#define LEAST_WORDS 0.2  /* the share of the width that words get... */
#define MOST_WORDS  0.7  /* ...and the share that long ones may take from the digits */

/* The width in which a text fills this height, at a size that is easily read. */
static double width_needed(const painter *pen, double height, const char *text)
{
    style look = {.size = fmax(pen->body, height / 5), .face = FACE_BOLD};
    return RAGGED * paint_width(pen, look, text) / fmax(floor(height / (LEADING * look.size)), 1);
}

void strip_draw(const painter *pen, box area, const view *shown)
{
    const view_palette *colours = &pen->colours;
    double margin = 0.08 * area.height;
    if (!shown->clean) {
        paint_bar(pen, box_take_bottom(&area, ceil(margin / 2)), shown->progress);
    }
    area = box_inset(area, margin, margin);

    const char *lead = shown->message[0] ? shown->message : shown->heading;
    bool cramped = width_needed(pen, area.height, lead) > MOST_WORDS * area.width;
    const char *below = cramped && strcmp(shown->brief, shown->round) == 0 ? "" : shown->brief;
    double caption_height = below[0] ? 0.42 * area.height : 0;
    double width = fmax(width_needed(pen, area.height - caption_height, lead),
                        width_needed(pen, caption_height, shown->notice));
    width = fmin(fmax(width, LEAST_WORDS * area.width), MOST_WORDS * area.width);
    width = fmax(width, area.width - digits_width(pen, area.height, shown) - 2 * margin);
    box words = box_take_right(&area, width);
    box_take_right(&area, margin);
    digits_draw(pen, area, ALIGN_CENTRE, shown);

    style look = {0.2 * area.height, shown->notice[0] ? colours->alert : colours->accent, FACE_BOLD,
                  ALIGN_CENTRE};
    paint_paragraph(pen, box_take_bottom(&words, caption_height), look, below);
    look = (style){0.3 * area.height, colours->text, FACE_BOLD, ALIGN_CENTRE};
    if (shown->message[0]) {
        canvas_fill(pen->canvas, words, margin / 2, colours->text);
        words = box_inset(words, margin / 2, 0);
        look.colour = colours->ground;
    }
    paint_paragraph(pen, words, look, lead);
}
