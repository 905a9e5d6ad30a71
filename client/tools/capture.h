/* One stream of a child's output: a file in memory that it writes and we read. */
#ifndef CLIENT_TOOLS_CAPTURE_H
#define CLIENT_TOOLS_CAPTURE_H

#include <stdbool.h>
#include <sys/types.h>

typedef struct {
    int descriptor;
    off_t start; /* where in the file `text` begins */
    char *text;
    size_t length;
    size_t searched; /* how much of `text` capture_find has used up */
    size_t split;    /* and how much capture_next_line has */
} capture;

bool capture_open(capture *self);
void capture_close(capture *self);

/* Takes in what has been written since the last call, and returns all the text. */
const char *capture_update(capture *self);

/* Does `text` come after the previous match? */
bool capture_find(capture *self, const char *text);

/* The next whole line that has been taken in, or null. `length` leaves out the newline. */
const char *capture_next_line(capture *self, size_t *length);

/* Frees the lines that capture_next_line has returned. */
void capture_forget(capture *self);

#endif
