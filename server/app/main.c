/* roundsync-server: puts the parts together, in an order in which a failure spoils nothing. */
#include "server/app/loop.h"
#include "server/app/matches.h"
#include "server/app/narrate.h"
#include "server/app/pages.h"
#include "server/app/starts.h"
#include "shared/cli/args.h"
#include "shared/cli/file.h"
#include "shared/cli/json_event.h"
#include "shared/cli/key.h"
#include "shared/cli/signals.h"
#include "shared/os/address.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    server_options options;
    GPtrArray *files; /* until the rooms are open */
    operator_key key;
    bool has_key;
    problem key_trouble;
    store_finding finding;
    server parts;
    problem why;
} program;

static int fail(const program *self, int status)
{
    report("%s", self->why.text);
    return status;
}

static bool create_authority(program *self)
{
    rs_authority_config config = {.size = sizeof config,
                                  .max_peers = loop_peers(&self->parts),
                                  .web_port = web_port(self->parts.pages),
                                  .web_local =
                                      address_is_loopback(self->parts.port.address.sin_addr),
                                  .max_clients = self->options.max_clients,
                                  .sign = self->has_key ? key_sign : NULL,
                                  .key = &self->key,
                                  .durable = self->options.state != NULL,
                                  .reloads = true};
    randombytes_buf(&config.epoch, sizeof config.epoch);
    rs_result result = rs_authority_create(&config, rs_now(), &self->parts.authority);
    for (unsigned i = 0; result == RS_OK && i < self->files->len; i++) {
        match_file *file = self->files->pdata[i];
        starts_settle(file, self->parts.authority);
        result = rs_authority_add_room(self->parts.authority, &file->match);
    }
    return result == RS_OK || problem_set(&self->why, "cannot start: %s", rs_strerror(result));
}

static void tell_of_restore(const program *self)
{
    bool paused = self->finding == STORE_RESTORED_PAUSED;
    journal_write(self->parts.log,
                  json_event("restored", rs_now(), json_pack("{sb}", "paused", paused)),
                  "carrying on from %s", self->options.state);
    if (paused) {
        journal_warn(self->parts.log,
                     "the machine has restarted and its wall clock is implausible, so the match is "
                     "paused where it was last saved; go on with: roundsync-ctl resume");
    }
}

static void announce(const program *self)
{
    const server *parts = &self->parts;
    int64_t now_ns = rs_now();
    int64_t server_ns = 0;
    rs_authority_server_time(parts->authority, now_ns, &server_ns);
    narrate_listening(parts->log, parts->port.address, web_port(parts->pages), now_ns, server_ns);
    if (self->finding != STORE_EMPTY) {
        tell_of_restore(self);
    }
    if (parts->pages) {
        pages_announce(parts->pages, &self->options, parts->port.address, parts->log);
    }
    matches_tell_ambiguities(self->files, parts->log);
    if (self->finding != STORE_EMPTY) {
        starts_follow(self->files, parts->authority);
    }
    for (unsigned i = 0; i < self->files->len; i++) {
        starts_tell(self->files->pdata[i], parts->authority, parts->log);
    }
    if (!self->has_key) {
        journal_warn(parts->log, "%s; commands are refused (see --key)", self->key_trouble.text);
    }
    if (parts->port.small_buffers) {
        journal_warn(parts->log,
                     "a crowd may overflow the receive buffers: raise net.core.rmem_max");
    }
}

static void report_unrestored(rs_authority *authority)
{
    rs_event event = {.size = sizeof event};
    while (rs_authority_next_event(authority, rs_now(), &event) == RS_OK) {
        if (event.type == RS_EVENT_UNRESTORED) {
            report("[%s] %s", event.room, event.text);
        }
    }
}

static int open_state(program *self)
{
    server *parts = &self->parts;
    parts->state = store_open(self->options.state, &self->why);
    if (!parts->state) {
        return fail(self, EXIT_FAILURE);
    }
    self->finding = store_restore(parts->state, parts->authority, &self->why);
    if (self->finding == STORE_UNUSABLE) {
        report_unrestored(parts->authority);
        return fail(self, EXIT_USAGE);
    }
    parts->wall.timed_all =
        self->finding == STORE_RESTORED_BY_WALL || self->finding == STORE_RESTORED_PAUSED;
    /* Before anyone can see the match. Should this fail, so will the loop's first save, aloud. */
    store_begin(parts->state, parts->authority);
    store_finish(parts->state);
    return EXIT_SUCCESS;
}

static bool open_ports(program *self)
{
    const server_options *options = &self->options;
    server *parts = &self->parts;
    if (!listener_open(&parts->port, options->bind, options->port, options->max_clients,
                       &self->why)) {
        return false;
    }
    parts->pages = options->web ? pages_open(options, parts->port.address, &self->why) : NULL;
    return parts->pages || !options->web;
}

static int run_loop(program *self)
{
    server *parts = &self->parts;
    parts->files = reloader_open(&self->options);
    parts->log = parts->files ? journal_open(self->options.json) : NULL;
    if (parts->log) {
        announce(self);
    }
    g_clear_pointer(&self->files, g_ptr_array_unref);
    if (!parts->log || !loop_run(parts)) {
        problem_set(&self->why, "cannot start: %s", strerror(errno));
        return fail(self, EXIT_FAILURE);
    }
    return EXIT_SUCCESS;
}

static int serve(program *self)
{
    const server_options *options = &self->options;
    server *parts = &self->parts;
    parts->stop = signals_watch();
    parts->wall = wall_watch_begin();
    signal(SIGXFSZ, SIG_IGN); /* a file size limit is a full disk like any other */

    /* A server whose home cannot be written still keeps time, unless a key was asked for. */
    self->has_key = key_load_or_make(&self->key, options->key, &self->key_trouble);
    if (!self->has_key && options->key) {
        self->why = self->key_trouble;
        return fail(self, EXIT_USAGE);
    }
    if (!open_ports(self) || !create_authority(self)) {
        return fail(self, EXIT_FAILURE);
    }
    parts->rankings = options->results ? results_open(options->results, &self->why) : NULL;
    if (options->results && !parts->rankings) {
        return fail(self, EXIT_USAGE);
    }
    int status = options->state ? open_state(self) : EXIT_SUCCESS;
    return status == EXIT_SUCCESS ? run_loop(self) : status;
}

static int run(program *self)
{
    self->files = matches_load(&self->options, &self->why);
    if (!self->files) {
        return fail(self, EXIT_USAGE);
    }
    if (self->options.check) {
        matches_print(self->files);
        return EXIT_SUCCESS;
    }
    return serve(self);
}

int main(int argc, char **argv)
{
    (void)argc;
    file_fill_closed_streams();
    program self = {.options = server_options_parse(argv), .parts.hangup = signals_watch_hangup()};
    int status = run(&self);
    web_close(self.parts.pages);
    listener_close(&self.parts.port);
    store_close(self.parts.state);
    if (!results_close(self.parts.rankings)) {
        status = EXIT_FAILURE;
    }
    reloader_close(self.parts.files);
    if (!journal_close(self.parts.log)) {
        status = EXIT_FAILURE;
    }
    rs_authority_destroy(self.parts.authority);
    g_clear_pointer(&self.files, g_ptr_array_unref);
    return status;
}
