/* Writes lines from a thread of its own, so that a blocked reader never stalls a time reply. */
#ifndef SERVER_APP_PRINTER_H
#define SERVER_APP_PRINTER_H

#include <stdbool.h>

typedef struct printer printer;

printer *printer_open(int descriptor);

/* Waits up to a second for what is still unwritten. */
void printer_close(printer *self);

/* Adds the newline. False if a megabyte is already waiting, and the line is dropped. */
bool printer_line(printer *self, const char *line);

#endif
