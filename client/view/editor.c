#include "client/view/editor.h"

#include "client/view/phrase.h"
#include "shared/utf8.h"

#include <string.h>

static bool is_line_break(char byte)
{
    return byte == '\n' || byte == '\r';
}

bool editor_insert(editor *self, const char *text)
{
    if (!text_is_utf8(text)) {
        return false;
    }
    editor next = {.cursor = self->cursor};
    size_t after = strlen(self->text + self->cursor);
    memcpy(next.text, self->text, self->cursor);
    for (; *text; text++) {
        /* Breaks in a row make one space, and those that end a copied line make none. */
        if (is_line_break(text[0]) && (is_line_break(text[1]) || !text[1])) {
            continue;
        }
        if (next.cursor + after + 1 >= sizeof next.text) {
            return false;
        }
        next.text[next.cursor++] = (char)(is_line_break(*text) || *text == '\t' ? ' ' : *text);
    }
    memcpy(next.text + next.cursor, self->text + self->cursor, after + 1);
    *self = next;
    return true;
}

void editor_compose(editor *self, const char *text)
{
    self->composing[0] = '\0';
    utf8_append(self->composing, sizeof self->composing, text);
}

static void erase(editor *self, size_t from, size_t to)
{
    memmove(self->text + from, self->text + to, strlen(self->text + to) + 1);
    self->cursor = from;
}

void editor_press(editor *self, key_code key, character_length_fn *character_length)
{
    /* Where characters part can only be told from the start: think of a row of flags. */
    size_t before = 0;
    size_t after = 0;
    while (self->text[after] && after <= self->cursor) {
        before = after < self->cursor ? after : before;
        after += character_length(self->text + after);
    }
    if (key == KEY_BACKSPACE) {
        erase(self, before, self->cursor);
    } else if (key == KEY_DELETE) {
        erase(self, self->cursor, after);
    } else if (key == KEY_LEFT || key == KEY_RIGHT) {
        self->cursor = key == KEY_LEFT ? before : after;
    } else if (key == KEY_HOME || key == KEY_END) {
        self->cursor = key == KEY_HOME ? 0 : strlen(self->text);
    }
}

void editor_show(const editor *self, editor_line *line)
{
    char before[sizeof self->text] = "";
    memcpy(before, self->text, self->cursor);
    line->composing = strlen(text_escape(line->text, sizeof line->text, before));
    SAY(line->text, "%s", self->composing);
    line->cursor = strlen(line->text);
    SAY(line->text, "%s", self->text + self->cursor);
}
