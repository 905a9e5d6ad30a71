/* The demo without a display: a row for each client, with its error against the true time. */
#ifndef CLIENT_TOOLS_DEMO_TABLE_H
#define CLIENT_TOOLS_DEMO_TABLE_H

#include "client/tools/launch.h"

#define TABLE_ROWS 3

typedef struct {
    const char *link;
    char text[160];
    bool ticking;
} table_row;

typedef struct {
    table_row rows[TABLE_ROWS];
    bool in_place; /* stdout is a terminal that can redraw */
    bool drawn;
    int64_t next_draw_ns;
} table;

/* Prints the heading. */
table table_begin(const char *const links[TABLE_ROWS], int64_t now_ns);

/* Takes in a JSON client's event. */
void table_note(table_row *row, const json_t *event, const endpoint *server);

/* Redraws a terminal. Anywhere else it adds the rows once a second. */
void table_draw(table *self, int64_t now_ns);

#endif
