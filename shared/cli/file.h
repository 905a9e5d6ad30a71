/* Whole files, read and written. On failure errno says why. */
#ifndef SHARED_CLI_FILE_H
#define SHARED_CLI_FILE_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>

/* Returns the bytes with a NUL after them, for the caller to free. EFBIG if past `limit`. */
char *file_read(const char *path, size_t limit, size_t *length);

/* Where `path` leads if it is a symbolic link, whether or not a file is there yet. */
bool file_follow_links(char target[PATH_MAX], const char *path);

/* Opens the file with `flags` and locks it. Its descriptor then replaces `*held`, which may be -1.
 * EWOULDBLOCK if it is locked already. */
bool file_lock(const char *path, int flags, int *held);

/* The file is whole or, on failure, as it was before. Only the owner may read it. It is locked from
 * before it has its name, as by file_lock. The name outlasts a power cut after file_sync_name. */
bool file_replace(const char *path, const void *bytes, size_t length, int *held);
bool file_sync_name(const char *path);

/* Makes a whole file that only the owner may read, or fails with EEXIST if there is one. */
bool file_create(const char *path, const void *bytes, size_t length);

bool file_write_all(int descriptor, const void *bytes, size_t length);

/* A closed standard stream's number would go to the next file or socket that is opened. */
void file_fill_closed_streams(void);

#endif
