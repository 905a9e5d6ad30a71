/* Writes from a thread of its own, so that a reader who has stalled holds nothing up. */
#ifndef SHARED_CLI_PRINTER_H
#define SHARED_CLI_PRINTER_H

#include <stdbool.h>
#include <stddef.h>

typedef struct printer printer;

printer *printer_open(int descriptor);

/* Waits up to a second for what is still unwritten. False if some is left. */
bool printer_drain(printer *self);

/* Drains it first. */
void printer_close(printer *self);

/* False if a megabyte is already waiting, and the whole text is dropped. */
bool printer_text(printer *self, const char *text);
bool printer_line(printer *self, const char *line); /* adds the newline */

size_t printer_backlog(printer *self);

/* The errno of the latest write that failed, or 0. What could not be written is dropped. */
int printer_failure(printer *self);

#endif
