/* A view as plain lines, for a pipe or as the parts of a terminal's screen. Pure. */
#ifndef CLIENT_APP_TERMINAL_TEXT_H
#define CLIENT_APP_TERMINAL_TEXT_H

#include "client/view/view.h"
#include "shared/cli/text.h"

#define PAGE_SIZE_BYTES 32768

typedef struct {
    char text[VIEW_TEXT_SIZE + VIEW_LABEL_SIZE];
} line;

typedef struct {
    char text[PAGE_SIZE_BYTES];
} page;

/* Adds to a line or a page. */
#define PUT(out, ...) text_append((out)->text, sizeof(out)->text, __VA_ARGS__)

line terminal_headline(const view *shown); /* the label, the round and the state */
line terminal_outlook(const view *shown);  /* the end, and what comes next */
line terminal_status(const view *shown);   /* the name, the connection and its figures */

/* A line for each thing that differs from `before`; empty if nothing does. */
void terminal_text_lines(page *out, const view *shown, const view *before);

#endif
