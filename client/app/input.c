#include "client/app/input.h"

#include <errno.h>
#include <signal.h>
#include <unistd.h>

input input_open(void)
{
    /* The job can be sent to the background between a check and the call that follows it. */
    signal(SIGTTIN, SIG_IGN);
    signal(SIGTTOU, SIG_IGN);
    return (input){.is_terminal = isatty(STDIN_FILENO)};
}

bool input_in_background(int descriptor)
{
    pid_t owner = tcgetpgrp(descriptor);
    return owner > 0 && owner != getpgrp();
}

int input_descriptor(const input *self)
{
    bool away = self->is_terminal && input_in_background(STDIN_FILENO);
    return self->ended || away ? -1 : STDIN_FILENO;
}

size_t input_read(input *self, char *bytes, size_t capacity)
{
    ssize_t length = read(STDIN_FILENO, bytes, capacity);
    if (length > 0) {
        return (size_t)length;
    }
    bool passing = length < 0 && (errno == EINTR || errno == EAGAIN);
    self->ended = !passing && !input_in_background(STDIN_FILENO);
    return 0;
}
