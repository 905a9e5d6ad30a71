#include "server/app/store.h"

#include "server/app/state_file.h"
#include "shared/cli/file.h"
#include "shared/cli/text.h"
#include "shared/os/clock.h"
#include "shared/os/wait.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The file's own lock holds under any name, and whatever becomes of the others. Those are on
 * NAME.lock: they hold before there is a file, and are all that version 1.0 looks at. */
enum {
    LOCK_FILE,
    LOCK_BESIDE_TARGET,
    LOCK_BESIDE_LINK,
    LOCK_COUNT
};

struct store {
    const char *path;
    char target[PATH_MAX]; /* where `path` leads */
    int locks[LOCK_COUNT];
    int done; /* a bell */
    char boot[BOOT_NAME_SIZE];

    bool writing;
    pthread_t writer;
    state_file
        state; /* the writer's, with the locks and causes, from store_begin to store_finish */
    int cause;
    int unsynced_cause;
    problem failure;
};

/* A time namespace moves the steady clock's zero without a reboot. */
static void name_boot(char boot[BOOT_NAME_SIZE])
{
    size_t length = 0;
    char *id = file_read("/proc/sys/kernel/random/boot_id", 64, &length);
    char *offsets = file_read("/proc/self/timens_offsets", 128, &length);
    const char *offset = offsets ? strstr(offsets, "boottime") : NULL;
    if (id) {
        long long seconds = offset ? strtoll(offset + strlen("boottime"), NULL, 10) : 0;
        text_append(boot, BOOT_NAME_SIZE, "%.*s%+lld", (int)strcspn(id, "\n"), id, seconds);
    }
    free(id);
    free(offsets);
}

static state_clocks read_clocks(const store *self)
{
    state_clocks clocks = {.steady_ns = rs_now(), .wall_ns = clock_read(CLOCK_REALTIME)};
    memcpy(clocks.boot, self->boot, sizeof clocks.boot);
    return clocks;
}

static bool lock_beside(const char *path, int *held)
{
    char name[PATH_MAX + sizeof ".lock"] = "";
    text_append(name, sizeof name, "%s.lock", path);
    return file_lock(name, O_RDWR | O_CREAT, held);
}

static bool lock_beside_any_link(store *self)
{
    return strcmp(self->path, self->target) == 0 ||
           lock_beside(self->path, &self->locks[LOCK_BESIDE_LINK]);
}

/* The file may be missing yet, and a link's folder may be read-only. */
static bool unless_held(bool locked)
{
    return locked || errno != EWOULDBLOCK;
}

static bool take_locks(store *self, problem *why)
{
    int *locks = self->locks;
    if (file_follow_links(self->target, self->path) &&
        unless_held(file_lock(self->target, O_RDONLY, &locks[LOCK_FILE])) &&
        lock_beside(self->target, &locks[LOCK_BESIDE_TARGET]) &&
        unless_held(lock_beside_any_link(self))) {
        return true;
    }
    if (errno == EWOULDBLOCK) {
        return problem_set(why, "%s is locked: it is in use by another server", self->path);
    }
    return problem_set(why, "cannot keep the state in %s: %s", self->path, strerror(errno));
}

store *store_open(const char *path, problem *why)
{
    store *self = calloc(1, sizeof *self);
    int done = self ? bell_open() : -1;
    if (done < 0) {
        problem_set(why, "cannot keep the state in %s: %s", path, strerror(errno));
        free(self);
        return NULL;
    }
    self->path = path;
    self->done = done;
    name_boot(self->boot);
    for (int i = 0; i < LOCK_COUNT; i++) {
        self->locks[i] = -1;
    }
    if (!take_locks(self, why)) {
        store_close(self);
        return NULL;
    }
    return self;
}

void store_close(store *self)
{
    if (!self) {
        return;
    }
    if (self->writing) {
        store_finish(self);
    }
    for (int i = 0; i < LOCK_COUNT; i++) {
        if (self->locks[i] >= 0) {
            close(self->locks[i]);
        }
    }
    close(self->done);
    free(self);
}

/* The limit is too large to set aside room for. */
static char *read_whole(const char *path, size_t *length)
{
    struct stat found;
    if (stat(path, &found) != 0) {
        return NULL;
    }
    errno = EFBIG;
    size_t size = (size_t)found.st_size;
    return size <= STATE_FILE_MAX_SIZE ? file_read(path, size, length) : NULL;
}

store_finding store_restore(store *self, rs_authority *authority, problem *why)
{
    size_t length = 0;
    char *text = read_whole(self->target, &length);
    if (!text) {
        bool missing = errno == ENOENT;
        problem_set(why, "cannot read %s: %s", self->path, strerror(errno));
        return missing ? STORE_EMPTY : STORE_UNUSABLE;
    }
    state_file saved;
    rs_result result = state_file_decode(text, length, &saved);
    state_clocks now = read_clocks(self);
    int64_t elapsed_ns = state_file_elapsed(&saved.clocks, &now);
    if (result == RS_OK) {
        result =
            rs_authority_restore(authority, saved.bytes, saved.length, elapsed_ns, now.steady_ns);
    }
    free(saved.bytes);
    free(text);
    if (result != RS_OK) {
        problem_set(why, "%s: %s; the file is left untouched (%smove it away to start afresh)",
                    self->path, rs_strerror(result),
                    result == RS_ERR_OTHER_MATCH
                        ? "if this is the same match, take the edit back to go on; if not, "
                        : "");
        return STORE_UNUSABLE;
    }
    if (state_file_same_boot(&saved.clocks, &now)) {
        return STORE_RESTORED;
    }
    return elapsed_ns < 0 ? STORE_RESTORED_PAUSED : STORE_RESTORED_BY_WALL;
}

static void *write_state(void *argument)
{
    store *self = argument;
    char *text = state_file_encode(&self->state);
    /* Once it is in place a restart will show it, so from then on it must count as saved. */
    bool placed = text && file_replace(self->target, text, strlen(text), &self->locks[LOCK_FILE]);
    self->cause = placed ? 0 : errno;
    if (placed) {
        self->unsynced_cause = file_sync_name(self->target) ? 0 : errno;
    }
    /* In case they have been deleted. */
    lock_beside(self->target, &self->locks[LOCK_BESIDE_TARGET]);
    lock_beside_any_link(self);
    free(text);
    bell_ring(self->done);
    return NULL;
}

static bool take_snapshot(state_file *state, const rs_authority *authority)
{
    int64_t now_ns = state->clocks.steady_ns;
    rs_authority_save(authority, now_ns, NULL, 0, &state->length);
    state->bytes = malloc(state->length + 1);
    return state->bytes && rs_authority_save(authority, now_ns, state->bytes, state->length,
                                             &state->length) == RS_OK;
}

void store_begin(store *self, const rs_authority *authority)
{
    self->state = (state_file){.clocks = read_clocks(self)};
    self->cause = ENOMEM;
    self->writing = take_snapshot(&self->state, authority) &&
                    pthread_create(&self->writer, NULL, write_state, self) == 0;
    if (!self->writing) {
        bell_ring(self->done);
    }
}

int store_descriptor(const store *self)
{
    return self->done;
}

const char *store_finish(store *self)
{
    if (self->writing) {
        pthread_join(self->writer, NULL);
        self->writing = false;
    }
    bell_silence(self->done);
    free(self->state.bytes);
    problem_set(&self->failure, "%s: %s", rs_strerror(RS_ERR_SAVE), strerror(self->cause));
    return self->cause ? self->failure.text : NULL;
}

int store_unsynced(const store *self)
{
    return self->unsynced_cause;
}
