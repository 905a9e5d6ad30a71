#include "client/app/window/paint.h"

#include <math.h>
#include <stdio.h>
#include <string.h>

#define SMALLEST_TEXT 7
#define LEADING       1.3
#define LINE_SIZE     (VIEW_TEXT_SIZE + 8)

/* The tones differ in brightness as well as in hue, and none sets red against green. */
static const palette PALETTES[TONE_KINDS] = {
    [TONE_IDLE] = {0x0b0f17, 0x182030, 0xf3f6fb, 0x8e9ab0, 0x8e9ab0, 0x5aaeff, 0xffc247},
    [TONE_RUNNING] = {0x0b0f17, 0x182030, 0xf3f6fb, 0x8e9ab0, 0xffffff, 0x5aaeff, 0xffc247},
    [TONE_WARNING] = {0x15110a, 0x2b2312, 0xfbf6ec, 0xb0a184, 0xffc247, 0xffc247, 0xffffff},
    [TONE_URGENT] = {0xffc247, 0xeeab28, 0x1a1303, 0x5e4510, 0x1a1303, 0x1a1303, 0x1a1303},
    [TONE_PAUSED] = {0x0d2242, 0x18345e, 0xf3f6fb, 0x9db4d6, 0x9cccff, 0x9cccff, 0xffc247},
    [TONE_OVER] = {0x7a1230, 0x5c0c23, 0xffffff, 0xf0b4c3, 0xffffff, 0xffffff, 0xffd98a},
};

painter paint_begin(SDL_Surface *canvas, fonts *type, view_tone tone)
{
    double unit = fmin(canvas->w / 130.0, canvas->h / 90.0);
    return (painter){
        .canvas = canvas,
        .type = type,
        .colours = PALETTES[tone],
        .unit = unit,
        .small = round(fmax(2.1 * unit, 10)),
        .body = round(fmax(3.7 * unit, 12)),
        .large = round(fmax(6.6 * unit, 16)),
    };
}

static double aligned_x(box area, alignment align, double width)
{
    double spare = area.width - width;
    return area.x + (align == ALIGN_LEFT ? 0 : align == ALIGN_CENTRE ? spare / 2 : spare);
}

static double baseline_in(box area, double size)
{
    return area.y + (area.height + size * FONT_CAP_HEIGHT) / 2;
}

double paint_width(const painter *self, style look, const char *text)
{
    return fonts_width(self->type, look.weight, text) * floor(look.size);
}

double paint_text(const painter *self, box area, style look, const char *text)
{
    char cut[LINE_SIZE];
    double ems = fonts_width(self->type, look.weight, text);
    double size = floor(look.size);
    if (ems * size > area.width + 0.5) {
        double least = fmin(size, fmax(ceil(0.7 * size), SMALLEST_TEXT + 2));
        size = fmax(floor(area.width / ems), least);
    }
    if (ems * size > area.width + 0.5) {
        if (area.width < 2 * size) {
            return 0;
        }
        size_t length = fonts_fit(self->type, look.weight, text, area.width / size - 1);
        snprintf(cut, sizeof cut, "%.*s…", (int)length, text);
        text = cut;
        ems = fonts_width(self->type, look.weight, text);
    }
    fonts_draw(self->type, look.weight, text, self->canvas, aligned_x(area, look.align, ems * size),
               baseline_in(area, size), (int)size, look.colour);
    return ems * size;
}

/* The bytes of the next line, with the space that ends it. Zero if not even a character fits. A
 * space in the first half is passed over, or scripts without spaces would leave lines half empty.
 */
static size_t line_length(const painter *self, style look, const char *text, double width)
{
    size_t length = fonts_fit(self->type, look.weight, text, width / look.size);
    if (!text[length]) {
        return length;
    }
    const char *space = memrchr(text, ' ', length + 1);
    return space && (size_t)(space - text) >= length / 2 ? (size_t)(space - text) + 1 : length;
}

static int count_lines(const painter *self, style look, const char *text, double width)
{
    int lines = 0;
    for (size_t length = 1; *text && length > 0; text += length) {
        length = line_length(self, look, text, width);
        lines++;
    }
    return lines;
}

/* Shrinks `look` until the text fits, and returns the number of lines. */
static int fit_paragraph(const painter *self, box area, style *look, const char *text)
{
    double ems = fmax(fonts_width(self->type, look->weight, text), 1);
    double filling = sqrt(area.width * area.height / (ems * LEADING));
    look->size = fmax(floor(fmin(look->size, filling)), SMALLEST_TEXT);
    int lines = count_lines(self, *look, text, area.width);
    while (look->size > SMALLEST_TEXT && lines * look->size * LEADING > area.height + 0.5) {
        look->size = floor(look->size * 0.95);
        lines = count_lines(self, *look, text, area.width);
    }
    return lines;
}

double paint_paragraph_height(const painter *self, box area, style look, const char *text)
{
    int lines = fit_paragraph(self, area, &look, text);
    return lines * look.size * LEADING;
}

void paint_paragraph(const painter *self, box area, style look, const char *text)
{
    int needed = fit_paragraph(self, area, &look, text);
    double line_height = look.size * LEADING;
    int lines = (int)fmin(needed, fmax((area.height + 0.5) / line_height, 1));
    box row = {area.x, area.y + (area.height - lines * line_height) / 2, area.width, line_height};
    for (int i = 0; i < lines; i++) {
        size_t length = i + 1 < lines ? line_length(self, look, text, area.width) : strlen(text);
        bool ends_in_space = length > 0 && text[length - 1] == ' ';
        char line[LINE_SIZE];
        snprintf(line, sizeof line, "%.*s", (int)length - ends_in_space, text);
        paint_text(self, row, look, line);
        row.y += line_height;
        text += length;
    }
}

double paint_pill(const painter *self, box area, style look, const char *text)
{
    style letters = {look.size, self->colours.ground, WEIGHT_BOLD, ALIGN_CENTRE};
    double margin = 0.8 * look.size;
    double height = round(1.7 * look.size);
    double width = fmin(paint_width(self, letters, text) + 2 * margin, area.width);
    box pill = {aligned_x(area, look.align, width), round(area.y + (area.height - height) / 2),
                width, height};
    canvas_fill(self->canvas, pill, height, look.colour);
    paint_text(self, box_inset(pill, margin, 0), letters, text);
    return width;
}

static double cell_width(const painter *self, char character)
{
    return fonts_width(self->type, WEIGHT_BOLD, character == ':' ? ":" : "0") * 0.98;
}

/* The width of a countdown of this many characters, which has a colon in every third place. */
static double countdown_width(const painter *self, int length)
{
    int colons = length >= 7 ? 2 : 1;
    return colons * cell_width(self, ':') + (length - colons) * cell_width(self, '0');
}

void paint_digits(const painter *self, box area, alignment align, const char *digits, int widest)
{
    double size =
        floor(fmin(area.width / countdown_width(self, widest), area.height / FONT_CAP_HEIGHT));
    double x = aligned_x(area, align, size * countdown_width(self, (int)strlen(digits)));
    for (; *digits; digits++) {
        char character[] = {*digits, '\0'};
        double cell = size * cell_width(self, *digits);
        double own = size * fonts_width(self->type, WEIGHT_BOLD, character);
        /* These two are drawn to stand among small letters. */
        double lift = *digits == ':' ? 0.095 : *digits == '+' ? 0.07 : 0;
        fonts_draw(self->type, WEIGHT_BOLD, character, self->canvas, x + (cell - own) / 2,
                   baseline_in(area, size) - lift * size, (int)size, self->colours.digits);
        x += cell;
    }
}
