#include "client/app/terminal_text.h"

#include "shared/nanos.h"

#include <string.h>
#include <utf8proc.h>

#define PUT(out, ...) text_append((out)->text, sizeof(out)->text, __VA_ARGS__)

#define BIG_ROWS    5
#define MAX_COLUMNS 160 /* with MAX_ROWS, what keeps a screen within a page */
#define MAX_ROWS    60
#define BOLD        "1"
#define FAINT       "2"
#define INVERSE     "1;7"

typedef struct {
    char text[VIEW_TEXT_SIZE + VIEW_LABEL_SIZE];
} line;

static void join(line *out, const char *gap, const char *part)
{
    if (*part) {
        PUT(out, "%s%s", out->text[0] ? gap : "", part);
    }
}

static line headline(const view *shown)
{
    line out = {""};
    join(&out, "", shown->heading);
    join(&out, " · ", shown->round);
    join(&out, " · ", shown->state);
    return out;
}

static line status_line(const view *shown)
{
    line out = {""};
    join(&out, "", shown->name);
    join(&out, " · ", shown->connection);
    join(&out, " ", shown->figures);
    return out;
}

/* ---- Plain lines ---------------------------------------------------------------------------- */

static line countdown_line(const view *shown)
{
    line out = {""};
    join(&out, "", shown->digits);
    join(&out, "  ", headline(shown).text);
    join(&out, shown->digits[0] ? " · " : ": ", shown->hint);
    return out;
}

static void put_if_new(page *out, const char *label, const char *text, const char *before)
{
    if (*text && strcmp(text, before) != 0) {
        PUT(out, "%s: %s\n", label, text);
    }
}

void terminal_text_lines(page *out, const view *shown, const view *before)
{
    out->text[0] = '\0';
    put_if_new(out, "Match", shown->title, before->title);
    line countdown = countdown_line(shown);
    if (shown->status != before->status ||
        strcmp(countdown.text, countdown_line(before).text) != 0) {
        PUT(out, "%s", countdown.text);
        if (shown->digits[0]) {
            PUT(out, "  [%s]", status_line(shown).text);
        }
        PUT(out, "\n");
    }
    put_if_new(out, "Message", shown->message, before->message);
    if (before->message[0] && !shown->message[0] && shown->digits[0]) {
        PUT(out, "Message cleared\n");
    }
    put_if_new(out, "Notice", shown->notice, before->notice);
    bool same_list = strcmp(shown->list_heading, before->list_heading) == 0 &&
                     memcmp(shown->rows, before->rows, sizeof shown->rows) == 0;
    if (shown->list_heading[0] && !same_list) {
        PUT(out, "%s\n", shown->list_heading);
        for (int i = 0; i < shown->row_count; i++) {
            const view_row *row = &shown->rows[i];
            PUT(out, "%4s %s  %s\n", row->place, row->name, row->detail);
        }
    }
}

/* ---- A full screen -------------------------------------------------------------------------- */

typedef struct {
    page *out;
    int columns;
    int rows_left;
    bool colour;
} screen;

/* How many bytes fit in `columns`, ending between whole characters with their accents. */
static int bytes_that_fit(const char *text, int columns, int *used)
{
    int length = 0;
    for (*used = 0; text[length];) {
        int32_t codepoint = 0;
        utf8proc_ssize_t size = utf8proc_iterate((const uint8_t *)text + length, -1, &codepoint);
        int width = size > 0 ? utf8proc_charwidth(codepoint) : 1;
        if (*used + width > columns) {
            break;
        }
        *used += width;
        length += size > 0 ? (int)size : 1;
    }
    return length;
}

/* Centres what fits on one row, and returns the rest. */
static const char *put_row(screen *self, const char *style, const char *text)
{
    int used = 0;
    int length = bytes_that_fit(text, self->columns, &used);
    if (self->rows_left > 0) {
        self->rows_left--;
        PUT(self->out, "\x1b[2K%*s\x1b[%sm%.*s\x1b[m\r\n", (self->columns - used) / 2, "", style,
            length, text);
    }
    return text + length;
}

static void put_wrapped(screen *self, const char *style, const char *text)
{
    while (*text && self->rows_left > 0) {
        int used = 0;
        int length = bytes_that_fit(text, self->columns, &used);
        const char *space = text[length] ? memrchr(text, ' ', (size_t)length + 1) : NULL;
        length = space ? (int)(space - text) : length;
        line part = {""};
        PUT(&part, "%.*s", length, text);
        put_row(self, style, part.text);
        text += length + (space != NULL);
    }
}

static const char *tone_style(const screen *self, view_tone tone)
{
    static const char *const STYLES[TONE_KINDS] = {
        [TONE_IDLE] = FAINT,    [TONE_RUNNING] = BOLD,  [TONE_WARNING] = "1;33",
        [TONE_URGENT] = "1;35", [TONE_PAUSED] = "1;36", [TONE_OVER] = "1;35",
    };
    return self->colour ? STYLES[tone] : BOLD;
}

static void put_big_digits(screen *self, const char *style, const char *digits)
{
    static const char GLYPHS[] = "0123456789+:";
    /* clang-format off */
    static const char *const SHAPES[BIG_ROWS] = {
        "### .#. ### ### #.# ### ### ### ### ### ... .",
        "#.# ##. ..# ..# #.# #.. #.. ..# #.# #.# .#. #",
        "#.# .#. ### ### ### ### ### ..# ### ### ### .",
        "#.# .#. #.. ..# ..# ..# #.# ..# #.# ..# .#. #",
        "### ### ### ### ..# ### ### ..# ### ### ... .",
    };
    /* clang-format on */
    for (int y = 0; y < BIG_ROWS; y++) {
        line row = {""};
        for (const char *digit = digits; *digit; digit++) {
            const char *found = strchr(GLYPHS, *digit);
            const char *shape = SHAPES[y] + 4 * (found ? found - GLYPHS : 0);
            PUT(&row, "%s", digit == digits ? "" : "  ");
            for (int x = 0; x < 3 && shape[x]; x++) {
                PUT(&row, "%s", shape[x] == '#' ? "██" : "  ");
            }
        }
        put_row(self, style, row.text);
    }
}

static void put_countdown(screen *self, const view *shown, int rows_needed_below)
{
    const char *style = tone_style(self, shown->tone);
    bool roomy =
        self->rows_left >= BIG_ROWS + 3 + rows_needed_below && self->columns >= 8 * shown->widest;
    if (shown->digits[0] && roomy) {
        put_row(self, "", "");
        put_big_digits(self, style, shown->digits);
        put_row(self, "", "");
    } else {
        put_row(self, style, shown->digits);
    }
    int width = self->columns < 48 ? self->columns : 48;
    line bar = {""};
    for (int x = 0; x < width; x++) {
        PUT(&bar, "%s", x * VIEW_FULL < shown->progress * width ? "━" : "┄");
    }
    put_row(self, style, bar.text);
}

static void put_list(screen *self, const view *shown)
{
    int widest = 0;
    for (int i = 0; i < shown->row_count; i++) {
        int width = (int)text_columns(shown->rows[i].name);
        widest = width > widest ? width : widest;
    }
    int room = self->columns > 24 ? self->columns - 22 : 2;
    widest = widest < room ? widest : room;
    put_wrapped(self, FAINT, shown->list_heading);
    for (int i = 0; i < shown->row_count; i++) {
        const view_row *row = &shown->rows[i];
        int used = 0;
        int length = bytes_that_fit(row->name, widest, &used);
        line text = {""};
        PUT(&text, "%3s %.*s%*s %15s", row->place, length, row->name, widest - used, "",
            row->detail);
        put_row(self, row->lit ? BOLD : "", text.text);
    }
}

static void put_dialog(screen *self, const controls *keys)
{
    if (keys->dialog == DIALOG_KEYS) {
        for (const key_help *help = controls_help(); help->keys; help++) {
            if (!help->window_only && (keys->is_operator || !help->operator_only)) {
                line text = {""};
                PUT(&text, "%6s  %-22s", help->keys, help->effect);
                put_row(self, "", text.text);
            }
        }
        return;
    }
    put_wrapped(self, INVERSE, controls_question(keys));
    if (keys->dialog == DIALOG_MESSAGE) {
        line draft;
        text_escape(draft.text, sizeof draft.text, keys->draft);
        PUT(&draft, "_");
        put_wrapped(self, BOLD, draft.text);
    }
    put_wrapped(self, FAINT, controls_answers(keys));
}

void terminal_text_screen(page *out, const view *shown, const controls *keys, int columns, int rows,
                          bool colour)
{
    /* The last row and column stay empty, since writing there may scroll. */
    screen self = {
        .out = out,
        .columns = (int)clamp_i64(columns, 3, MAX_COLUMNS) - 1,
        .rows_left = (int)clamp_i64(rows, 2, MAX_ROWS) - 1,
        .colour = colour,
    };
    out->text[0] = '\0';
    PUT(out, "\x1b[H");
    if (shown->title[0]) {
        put_row(&self, FAINT, shown->title);
    }
    put_row(&self, BOLD, headline(shown).text);
    int message_rows = (int)text_columns(shown->message) / self.columns + 1;
    put_countdown(&self, shown,
                  keys->dialog == DIALOG_KEYS ? 12 : shown->row_count + message_rows + 3);
    put_row(&self, FAINT, status_line(shown).text);
    put_row(&self, shown->hint_lit ? INVERSE : "", shown->hint);
    put_wrapped(&self, INVERSE, shown->notice);
    if (keys->dialog != DIALOG_NONE) {
        put_dialog(&self, keys);
    } else {
        put_wrapped(&self, BOLD, shown->message);
        put_list(&self, shown);
    }
    PUT(out, "\x1b[J");
}
