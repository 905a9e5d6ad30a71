/* Reads the match files again on another thread, so that the disk never delays a time reply. */
#ifndef SERVER_APP_RELOADER_H
#define SERVER_APP_RELOADER_H

#include "server/app/journal.h"
#include "server/app/options.h"

typedef struct reloader reloader;

/* Null, with errno set, on failure. */
reloader *reloader_open(const server_options *options);
void reloader_close(reloader *self);

/* It may be called at any time. Once the descriptor is readable, call reloader_finish. */
void reloader_begin(reloader *self);
int reloader_descriptor(const reloader *self);

/* Gives the authority the matches, or the reason why there are none. */
void reloader_finish(reloader *self, rs_authority *authority, journal *log);

#endif
