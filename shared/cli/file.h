/* Whole files, read and written. On failure errno says why. */
#ifndef SHARED_CLI_FILE_H
#define SHARED_CLI_FILE_H

#include <stdbool.h>
#include <stddef.h>

/* Returns the bytes with a NUL after them, for the caller to free. EFBIG if past `limit`. */
char *file_read(const char *path, size_t limit, size_t *length);

/* Returns once the file is on the disk. After a crash it is whole or as it was before. Only the
 * owner may read it. The caller makes sure that nobody else writes it meanwhile. */
bool file_replace(const char *path, const void *bytes, size_t length);

/* As file_replace, but it needs no lock, and fails with EEXIST if the file exists. */
bool file_create(const char *path, const void *bytes, size_t length);

bool file_write_all(int descriptor, const void *bytes, size_t length);

/* A closed standard stream's number would go to the next file or socket that is opened. */
void file_fill_closed_streams(void);

#endif
