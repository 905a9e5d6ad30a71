/* The files that are built into the server. embed.sh writes the table. */
#ifndef SERVER_WEB_FILES_H
#define SERVER_WEB_FILES_H

#include <stddef.h>

typedef struct {
    const unsigned char *bytes;
    size_t length;
} web_bytes;

typedef struct {
    const char *path; /* "/", "/play", "/roundsync.js" */
    const char *type;
    const char *etag;
    web_bytes plain;
    web_bytes gzipped;
} web_file;

extern const web_file WEB_FILES[]; /* a null path ends it */

#endif
