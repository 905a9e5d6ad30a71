#include "server/app/printer.h"

#include "roundsync.h"
#include "shared/os/wait.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define BACKLOG_BYTES ((size_t)1 << 20)

struct printer {
    int descriptor;
    pthread_t thread;

    pthread_mutex_t lock; /* over the rest */
    pthread_cond_t changed;
    bool closing;
    bool done;
    size_t start; /* backlog[start..end) is unwritten; only the thread moves `start` */
    size_t end;
    char backlog[BACKLOG_BYTES];
};

/* Returns how much is dealt with. What a closed reader refuses counts as that. */
static size_t write_some(int descriptor, const char *bytes, size_t length)
{
    ssize_t written = write(descriptor, bytes, length < PIPE_BUF ? length : PIPE_BUF);
    if (written < 0 && (errno == EAGAIN || errno == EINTR)) {
        wait_one(descriptor, WAIT_OUTPUT, RS_NEVER);
        return 0;
    }
    return written < 0 ? length : (size_t)written;
}

static void *run(void *argument)
{
    printer *self = argument;
    pthread_mutex_lock(&self->lock);
    while (self->start < self->end || !self->closing) {
        if (self->start == self->end) {
            self->start = self->end = 0;
            pthread_cond_wait(&self->changed, &self->lock);
            continue;
        }
        size_t length = self->end - self->start;
        pthread_mutex_unlock(&self->lock);
        size_t written = write_some(self->descriptor, self->backlog + self->start, length);
        pthread_mutex_lock(&self->lock);
        self->start += written;
    }
    self->done = true;
    pthread_cond_broadcast(&self->changed);
    pthread_mutex_unlock(&self->lock);
    return NULL;
}

printer *printer_open(int descriptor)
{
    printer *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    self->descriptor = descriptor;
    pthread_mutex_init(&self->lock, NULL);
    pthread_cond_init(&self->changed, NULL);
    if (pthread_create(&self->thread, NULL, run, self) != 0) {
        free(self);
        return NULL;
    }
    return self;
}

void printer_close(printer *self)
{
    if (!self) {
        return;
    }
    struct timespec limit;
    clock_gettime(CLOCK_MONOTONIC, &limit);
    limit.tv_sec++;
    pthread_mutex_lock(&self->lock);
    self->closing = true;
    pthread_cond_broadcast(&self->changed);
    while (!self->done &&
           pthread_cond_clockwait(&self->changed, &self->lock, CLOCK_MONOTONIC, &limit) == 0) {
    }
    bool done = self->done;
    pthread_mutex_unlock(&self->lock);
    if (!done) {
        pthread_detach(self->thread); /* stuck in a write: it ends with the process */
        return;
    }
    pthread_join(self->thread, NULL);
    free(self);
}

bool printer_line(printer *self, const char *line)
{
    size_t length = strlen(line);
    pthread_mutex_lock(&self->lock);
    bool fits = length < BACKLOG_BYTES - self->end;
    if (fits) {
        memcpy(self->backlog + self->end, line, length + 1);
        self->backlog[self->end + length] = '\n';
        self->end += length + 1;
        pthread_cond_broadcast(&self->changed);
    }
    pthread_mutex_unlock(&self->lock);
    return fits;
}
