#include "client/app/window/digits.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define STACK_PITCH 0.95 /* from row to row, in ems, with room for the unit */
#define STACK_GAIN  1.4  /* one line is easier to read, unless a stack is this much larger */

static int colons_in(int length)
{
    return length >= (int)strlen("0:00:00") ? 2 : 1;
}

static double ems_of(const painter *pen, int digits, int colons)
{
    return digits * lettering_set(pen->type, FACE_DIGITS, "0").ems +
           colons * lettering_set(pen->type, FACE_DIGITS, ":").ems;
}

static double line_ems(const painter *pen, const view *shown)
{
    int colons = colons_in(shown->widest);
    return ems_of(pen, SDL_max(shown->widest - colons, 1), colons);
}

double digits_width(const painter *pen, double height, const view *shown)
{
    return line_ems(pen, shown) * height / CAP_HEIGHT;
}

static void draw_line(const painter *pen, box area, double size, alignment align, const char *text)
{
    lettering_set(pen->type, FACE_DIGITS, text);
    lettering_draw(pen->type, pen->canvas, area,
                   (style){floor(size), pen->colours.digits, FACE_DIGITS, align});
}

static void draw_stack(const painter *pen, box area, double size, const char *digits)
{
    static const char *const UNITS[] = {"sec", "min", "hours"};
    int unit = strchr(digits, ':') == strrchr(digits, ':') ? 1 : 2;
    area = box_inset(area, 0, (area.height - (unit + 1) * STACK_PITCH * size) / 2);
    for (; *digits && unit >= 0; unit--) {
        char group[24];
        int length = (int)strcspn(digits, ":");
        snprintf(group, sizeof group, "%s%.*s", length == 1 ? "0" : "", length, digits);
        digits += length + (digits[length] == ':');
        box row = box_take_top(&area, STACK_PITCH * size);
        draw_line(pen, box_take_top(&row, CAP_HEIGHT * size), size, ALIGN_CENTRE, group);
        row.height *= 0.75;
        paint_text(pen, row, (style){0.07 * size, pen->colours.quiet, FACE_BOLD, ALIGN_CENTRE},
                   UNITS[unit]);
    }
}

void digits_draw(const painter *pen, box area, alignment align, const view *shown)
{
    int colons = colons_in(shown->widest);
    int in_top_row = SDL_max(shown->widest - 3 * colons, 2);
    double in_line = fmin(area.width / line_ems(pen, shown), area.height / CAP_HEIGHT);
    double stacked =
        fmin(area.width / ems_of(pen, in_top_row, 0), area.height / (STACK_PITCH * (colons + 1)));
    if (stacked > STACK_GAIN * in_line) {
        draw_stack(pen, area, stacked, shown->digits);
    } else {
        draw_line(pen, area, in_line, align, shown->digits);
    }
}
