#include "shared/cli/file.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

char *file_read(const char *path, size_t limit, size_t *length)
{
    FILE *file = fopen(path, "rbe");
    if (!file) {
        return NULL;
    }
    char *bytes = malloc(limit + 1);
    *length = bytes ? fread(bytes, 1, limit + 1, file) : 0;
    bool whole = bytes && !ferror(file) && *length <= limit;
    int cause = *length > limit ? EFBIG : errno;
    fclose(file);
    if (!whole) {
        free(bytes);
        errno = cause;
        return NULL;
    }
    bytes[*length] = '\0';
    return bytes;
}

bool file_write_all(int descriptor, const void *bytes, size_t length)
{
    for (const char *at = bytes; length > 0;) {
        ssize_t written = TEMP_FAILURE_RETRY(write(descriptor, at, length));
        if (written < 0) {
            return false;
        }
        at += written;
        length -= (size_t)written;
    }
    return true;
}

static bool name_beside(char out[PATH_MAX], const char *path, const char *suffix)
{
    errno = ENAMETOOLONG;
    return snprintf(out, PATH_MAX, "%s%s", path, suffix) < PATH_MAX;
}

static bool sync_and_close(int descriptor, bool written)
{
    bool synced = written && fsync(descriptor) == 0;
    int cause = errno;
    close(descriptor);
    errno = cause;
    return synced;
}

/* A new name is durable only once its folder is. Some file systems cannot sync a folder. */
static bool sync_folder_of(const char *path)
{
    char copy[PATH_MAX];
    if (!name_beside(copy, path, "")) {
        return false;
    }
    int folder = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    return folder >= 0 && (sync_and_close(folder, true) || errno == EINVAL);
}

/* Fills an open draft, then gives it its real name by `publish`, which is rename or link. */
static bool publish_draft(int descriptor, const char *draft, const char *path, const void *bytes,
                          size_t length, int (*publish)(const char *, const char *))
{
    if (descriptor < 0) {
        return false;
    }
    bool published = sync_and_close(descriptor, file_write_all(descriptor, bytes, length)) &&
                     publish(draft, path) == 0;
    int cause = errno;
    if (!published || publish == link) {
        unlink(draft);
    }
    errno = cause;
    return published && sync_folder_of(path);
}

bool file_replace(const char *path, const void *bytes, size_t length)
{
    char draft[PATH_MAX];
    return name_beside(draft, path, ".new") &&
           publish_draft(open(draft, O_WRONLY | O_CREAT | O_TRUNC | O_NOFOLLOW | O_CLOEXEC, 0600),
                         draft, path, bytes, length, rename);
}

bool file_create(const char *path, const void *bytes, size_t length)
{
    char draft[PATH_MAX];
    return name_beside(draft, path, ".XXXXXX") &&
           publish_draft(mkostemp(draft, O_CLOEXEC), draft, path, bytes, length, link);
}

void file_fill_closed_streams(void)
{
    int descriptor = 0;
    do {
        descriptor = open("/dev/null", O_RDONLY);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}
