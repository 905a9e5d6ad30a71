#include "client/tools/demo/table.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define CURSOR_UP    "\x1b[%dA"
#define CLEAR_TO_END "\x1b[K"
#define WRAP_OFF     "\x1b[?7l" /* a wrapped row would throw CURSOR_UP out */
#define WRAP_ON      "\x1b[?7h"

table table_begin(const char *const links[TABLE_ROWS], int64_t now_ns)
{
    const char *terminal = getenv("TERM");
    table self = {.in_place = isatty(STDOUT_FILENO) && terminal && strcmp(terminal, "dumb") != 0,
                  .next_draw_ns = now_ns + RS_SECOND / 2}; /* between two changes of the digits */
    for (size_t i = 0; i < TABLE_ROWS; i++) {
        self.rows[i] = (table_row){.link = links[i], .text = "connecting"};
    }
    printf("The error is how far each clock is from the server's true time.\n"
           "The bound is how far that client says it could be.\n\n"
           "%-7s %-8s %5s %7s %10s %10s  %s\n",
           "link", "phase", "round", "left", "error ms", "bound ms", "status");
    return self;
}

void table_note(table_row *row, const json_t *event, const endpoint *server)
{
    if (event_is(event, "tick")) {
        bool paused = json_is_true(json_object_get(event, "paused"));
        row->ticking = true;
        snprintf(row->text, sizeof row->text, "%-8s %5" PRId64 " %7s %+10.3f %10.3f  %s%s",
                 event_text(event, "phase"), event_number(event, "round"),
                 event_text(event, "display"), (double)tick_error_us(event, server) / 1000,
                 (double)event_number(event, "bound_us") / 1000, event_text(event, "status"),
                 paused ? ", paused" : "");
    } else if (event_is(event, "sample") && !row->ticking) {
        snprintf(row->text, sizeof row->text, "syncing: sample %" PRId64, event_number(event, "n"));
    }
}

void table_draw(table *self, int64_t now_ns)
{
    if (!self->in_place && now_ns < self->next_draw_ns) {
        return;
    }
    if (self->in_place && self->drawn) {
        printf("\r" CURSOR_UP, TABLE_ROWS);
    } else if (self->drawn) {
        putchar('\n');
    }
    for (size_t i = 0; i < TABLE_ROWS; i++) {
        printf(self->in_place ? WRAP_OFF "%-7s %s" CLEAR_TO_END WRAP_ON "\n" : "%-7s %s\n",
               self->rows[i].link, self->rows[i].text);
    }
    self->drawn = true;
    while (self->next_draw_ns <= now_ns) {
        self->next_draw_ns += RS_SECOND;
    }
}
