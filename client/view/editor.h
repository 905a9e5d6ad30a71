/* One line of text being typed. Pure. */
#ifndef CLIENT_VIEW_EDITOR_H
#define CLIENT_VIEW_EDITOR_H

#include "client/view/keys.h"
#include "roundsync.h"
#include "shared/text/escape.h"

#define EDITOR_COMPOSING_SIZE 128

/* The bytes of the first character as a reader sees it. That takes Unicode's tables, so it is
 * passed in. */
typedef size_t character_length_fn(const char *text);

/* Start from zeros. */
typedef struct {
    char text[RS_TEXT_SIZE];
    size_t cursor;                         /* in bytes */
    char composing[EDITOR_COMPOSING_SIZE]; /* what an input method has not committed yet */
} editor;

/* Puts text in at the cursor, with spaces for its line breaks and tabs. False, with nothing
 * changed, if it does not fit or is not UTF-8. */
bool editor_insert(editor *self, const char *text);

void editor_compose(editor *self, const char *text);

/* Moves or deletes by whole characters. Other keys do nothing. */
void editor_press(editor *self, key_code key, character_length_fn *character_length);

typedef struct {
    char text[TEXT_ESCAPED_SIZE(RS_TEXT_SIZE + EDITOR_COMPOSING_SIZE)]; /* escaped */
    size_t composing, cursor; /* the bytes from one to the other are not committed */
} editor_line;

void editor_show(const editor *self, editor_line *line);

#endif
