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
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

struct store {
    const char *path;
    int lock;
    int done; /* a bell */
    char boot[BOOT_NAME_SIZE];

    bool writing;
    pthread_t writer;
    state_file state; /* the writer's, with `cause`, from store_begin to store_finish */
    int cause;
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

/* The lock is a file of its own, because each save replaces the state file with another. */
static bool take_lock(store *self, problem *why)
{
    char name[PATH_MAX] = "";
    text_append(name, sizeof name, "%s.lock", self->path);
    self->lock = open(name, O_RDWR | O_CREAT | O_CLOEXEC, 0600);
    if (self->lock >= 0 && flock(self->lock, LOCK_EX | LOCK_NB) == 0) {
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
    if (!take_lock(self, why)) {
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
    if (self->lock >= 0) {
        close(self->lock);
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
    char *text = read_whole(self->path, &length);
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
        problem_set(why, "%s: %s; the file is left untouched (move it away to start afresh)",
                    self->path, rs_strerror(result));
        return STORE_UNUSABLE;
    }
    return elapsed_ns < 0 ? STORE_RESTORED_PAUSED : STORE_RESTORED;
}

static void *write_state(void *argument)
{
    store *self = argument;
    char *text = state_file_encode(&self->state);
    self->cause = text && file_replace(self->path, text, strlen(text)) ? 0 : errno;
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
