#include "server/app/reloader.h"

#include "server/app/matches.h"
#include "server/app/starts.h"
#include "shared/cli/text.h"
#include "shared/os/wait.h"

#include <pthread.h>
#include <unistd.h>

struct reloader {
    server_options options;
    int done; /* a bell */
    bool busy;
    bool asked_again;

    bool has_reader;
    pthread_t reader;
    GPtrArray *files; /* the reader's, with `why`, until it rings */
    problem why;
};

reloader *reloader_open(const server_options *options)
{
    int done = bell_open();
    if (done < 0) {
        return NULL;
    }
    reloader *self = g_new0(reloader, 1);
    self->options = *options;
    self->done = done;
    return self;
}

static void collect(reloader *self)
{
    if (self->has_reader) {
        pthread_join(self->reader, NULL);
    }
    bell_silence(self->done);
    self->has_reader = self->busy = false;
}

void reloader_close(reloader *self)
{
    if (!self) {
        return;
    }
    if (self->has_reader && !wait_one(self->done, WAIT_INPUT, rs_now() + RS_SECOND)) {
        pthread_detach(self->reader); /* stuck in a read: it ends with the process */
        return;
    }
    collect(self);
    g_clear_pointer(&self->files, g_ptr_array_unref);
    close(self->done);
    g_free(self);
}

static void *read_files(void *argument)
{
    reloader *self = argument;
    if (self->options.config_count == 0) {
        problem_set(&self->why, "there is no file to read: the server was given no --config");
    } else {
        self->files = matches_load(&self->options, &self->why);
    }
    bell_ring(self->done);
    return NULL;
}

void reloader_begin(reloader *self)
{
    self->asked_again = self->busy;
    if (self->busy) {
        return;
    }
    self->busy = true;
    self->has_reader = pthread_create(&self->reader, NULL, read_files, self) == 0;
    if (!self->has_reader) {
        problem_set(&self->why, "%s", rs_strerror(RS_ERR_SYSTEM));
        bell_ring(self->done);
    }
}

int reloader_descriptor(const reloader *self)
{
    return self->done;
}

static void hand_over(const GPtrArray *files, rs_authority *authority, journal *log)
{
    const rs_match **matches = g_new(const rs_match *, files->len);
    bool *moved = g_new(bool, files->len);
    for (unsigned i = 0; i < files->len; i++) {
        match_file *file = files->pdata[i];
        moved[i] = starts_settle(file, authority);
        matches[i] = &file->match;
    }
    matches_tell_ambiguities(files, log);
    rs_result result = rs_authority_reload(authority, matches, files->len, rs_now());
    for (unsigned i = 0; result == RS_OK && i < files->len; i++) {
        if (moved[i]) {
            starts_tell(files->pdata[i], authority, log);
        }
    }
    g_free(moved);
    g_free(matches);
}

void reloader_finish(reloader *self, rs_authority *authority, journal *log)
{
    collect(self);
    if (self->asked_again) {
        /* What has been read may be older than the latest request. */
        g_clear_pointer(&self->files, g_ptr_array_unref);
        reloader_begin(self);
    } else if (self->files) {
        hand_over(self->files, authority, log);
        g_clear_pointer(&self->files, g_ptr_array_unref);
    } else {
        char reason[RS_TEXT_SIZE];
        rs_authority_refuse_reload(authority, text_escape(reason, sizeof reason, self->why.text));
    }
}
