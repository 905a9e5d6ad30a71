/* Standard input, read so that its end does not spin and a background job is not stopped. */
#ifndef CLIENT_APP_INPUT_H
#define CLIENT_APP_INPUT_H

#include <stdbool.h>
#include <stddef.h>

typedef struct {
    bool ended;
    bool is_terminal;
} input;

input input_open(void);

/* What to poll: -1 after the end, and while the terminal belongs to another job. */
int input_descriptor(const input *self);

/* Call it when the descriptor is readable. Returns how many bytes there were, perhaps none. */
size_t input_read(input *self, char *bytes, size_t capacity);

/* Is this terminal someone else's for now? */
bool input_in_background(int descriptor);

#endif
