/* The state file's format: the authority's saved bytes, with the clocks at the time of saving.
 * Users keep these files, so every later release must read format 1 as it is. */
#ifndef SERVER_APP_STATE_FILE_H
#define SERVER_APP_STATE_FILE_H

#include "roundsync.h"

#define STATE_FILE_MAX_SIZE ((size_t)1 << 30)
#define BOOT_NAME_SIZE      160

typedef struct {
    char boot[BOOT_NAME_SIZE]; /* names the steady clock's zero; empty if unknown */
    int64_t steady_ns;
    int64_t wall_ns;
} state_clocks;

typedef struct {
    state_clocks clocks;
    uint8_t *bytes;
    size_t length;
} state_file;

/* The file's text, for the caller to free. Null if memory ran out. */
char *state_file_encode(const state_file *state);

/* RS_ERR_CORRUPT, RS_ERR_NEWER, or RS_OK with `state->bytes` for the caller to free. */
rs_result state_file_decode(const char *text, size_t length, state_file *state);

bool state_file_same_boot(const state_clocks *saved, const state_clocks *now);

/* The time since the save: by the steady clock if the machine has not restarted, else by the wall
 * clock. Negative if that has gone backwards, or forwards by more than a week. */
int64_t state_file_elapsed(const state_clocks *saved, const state_clocks *now);

#endif
