/* Keeps the authority's state in a locked file. The disk is waited for on another thread. */
#ifndef SERVER_APP_STORE_H
#define SERVER_APP_STORE_H

#include "roundsync.h"
#include "shared/cli/report.h"

typedef struct store store;

typedef enum {
    STORE_EMPTY, /* there is no file yet */
    STORE_RESTORED,
    STORE_RESTORED_BY_WALL, /* the machine has restarted since the save */
    STORE_RESTORED_PAUSED,  /* the time since the save could not be told */
    STORE_UNUSABLE          /* the file is left as it is */
} store_finding;

/* Null if another server holds the file, or its folder cannot be written. */
store *store_open(const char *path, problem *why);
void store_close(store *self);

store_finding store_restore(store *self, rs_authority *authority, problem *why);

/* One save at a time: store_begin, and store_finish once the descriptor is readable. Called
 * sooner, store_finish waits. It returns null, or why the save failed. */
void store_begin(store *self, const rs_authority *authority);
int store_descriptor(const store *self);
const char *store_finish(store *self);

/* After store_finish: 0, or the errno for which a power cut might undo the latest save. */
int store_unsynced(const store *self);

#endif
