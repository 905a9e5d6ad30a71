#include "client/tools/capture.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

bool capture_open(capture *self)
{
    *self = (capture){.descriptor = memfd_create("capture", MFD_CLOEXEC), .text = calloc(1, 1)};
    /* Without O_APPEND, two threads of the child could write over each other. */
    return self->text && self->descriptor >= 0 && fcntl(self->descriptor, F_SETFL, O_APPEND) == 0;
}

void capture_close(capture *self)
{
    if (self->descriptor >= 0) {
        close(self->descriptor);
    }
    free(self->text);
}

const char *capture_update(capture *self)
{
    struct stat file;
    off_t end = self->start + (off_t)self->length;
    if (fstat(self->descriptor, &file) != 0 || file.st_size <= end) {
        return self->text;
    }
    size_t fresh = (size_t)(file.st_size - end);
    char *text = realloc(self->text, self->length + fresh + 1);
    if (text) {
        ssize_t count = pread(self->descriptor, text + self->length, fresh, end);
        self->length += count > 0 ? (size_t)count : 0;
        self->text = text;
        text[self->length] = '\0';
    }
    return self->text;
}

bool capture_find(capture *self, const char *text)
{
    const char *found = strstr(capture_update(self) + self->searched, text);
    if (found) {
        self->searched = (size_t)(found - self->text) + strlen(text);
    }
    return found != NULL;
}

const char *capture_next_line(capture *self, size_t *length)
{
    const char *line = self->text + self->split;
    const char *end = memchr(line, '\n', self->length - self->split);
    if (!end) {
        return NULL;
    }
    *length = (size_t)(end - line);
    self->split += *length + 1;
    return line;
}

void capture_forget(capture *self)
{
    self->start += (off_t)self->split;
    self->length -= self->split;
    memmove(self->text, self->text + self->split, self->length + 1);
    self->searched = self->split = 0;
    fallocate(self->descriptor, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE, 0, self->start);
}
