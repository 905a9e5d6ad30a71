#include "tests/tools/soak/site.h"

#include "shared/cli/text.h"

#include <errno.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define STARTING_FILES 4 /* the three streams, and a library being loaded */

static const char *const LINKS[SITE_SCREENS] = {"wifi", "lossy"};

static bool started(const child *process)
{
    if (!process) {
        report("cannot start a program: %s", strerror(errno));
    }
    return process != NULL;
}

/* Passes on the last words of a child whose status is another. */
static bool has_status(child *process, int wanted, int64_t deadline_ns)
{
    int status = child_wait(process, deadline_ns);
    if (status != wanted) {
        fputs(child_errors(process), stderr);
        report("%s has status %d, not %d (%d is still running)", child_name(process), status,
               wanted, CHILD_RUNNING);
    }
    return status == wanted;
}

static bool is_running(child *process)
{
    return has_status(process, CHILD_RUNNING, 0);
}

/* Frees it either way. */
static bool end(child **process, bool cleanly)
{
    bool ended = is_running(*process);
    if (ended && cleanly) {
        child_signal(*process, SIGTERM);
        ended = has_status(*process, EXIT_SUCCESS, rs_now() + PATIENCE_NS);
    }
    child_free(*process);
    *process = NULL;
    return ended;
}

static bool start_server(site *self, const char *port)
{
    problem why;
    bool listens = launch_server(
        &self->server,
        WORDS("--round", "7s", "--break", "2s", "--buzzer", "--state", self->state, "--port", port),
        &why);
    if (!listens) {
        report("%s", why.text);
    }
    return listens;
}

bool site_open(site *self, const char *name, const char *folder)
{
    *self = (site){.name = name, .random = {1}};
    text_append(self->state, sizeof self->state, "%s/%s.state", folder, name);
    bool going = start_server(self, "0");
    for (size_t i = 0; going && i < SITE_SCREENS; i++) {
        problem why;
        if (!launch_relay(&self->relays[i], &self->server, LINKS[i], NULL, &why)) {
            report("%s", why.text);
            return false;
        }
        self->screens[i] = launch_client(&self->relays[i], WORDS("--name", LINKS[i]), NULL);
        going = started(self->screens[i]);
    }
    return going;
}

void site_close(site *self)
{
    for (size_t i = 0; i < SITE_VISITORS; i++) {
        child_free(self->visitors[i]);
    }
    for (size_t i = 0; i < SITE_SCREENS; i++) {
        child_free(self->screens[i]);
        child_free(self->relays[i].process);
    }
    child_free(self->ctl);
    child_free(self->server.process);
}

/* Server time carries on from the state file, so the truth that readings are held to stays. */
bool site_restart(site *self)
{
    endpoint old = self->server;
    if (!end(&self->server.process, self->restarts++ % 2) || !start_server(self, old.port)) {
        return false;
    }
    if (self->server.offset_us != old.offset_us) {
        report("the server's clock did not carry on across a restart");
    }
    return self->server.offset_us == old.offset_us;
}

/* Half of them leave without a word. Until a program has set itself up, SIGTERM kills it. */
static bool replace_visitor(site *self)
{
    child **place = &self->visitors[rng_between(&self->random, 0, SITE_VISITORS - 1)];
    bool set_up = *place && footprint_of(*place).files > STARTING_FILES;
    if (*place && !end(place, rng_chance(&self->random, 0.5) && set_up)) {
        return false;
    }
    int64_t way = rng_between(&self->random, 0, SITE_SCREENS);
    *place = launch_client(way < SITE_SCREENS ? &self->relays[way] : &self->server, NULL, NULL);
    self->visits++;
    return started(*place);
}

/* A command may well be refused, or fall into a restart. */
static bool give_command(site *self)
{
    static const char *const COMMANDS[][2] = {{"pause"},  {"resume"},    {"resume"},
                                              {"next"},   {"add", "2s"}, {"add", "-3s"},
                                              {"status"}, {"reset"},     {"message", "決勝"}};
    int status = self->ctl ? child_wait(self->ctl, 0) : EXIT_FAILURE;
    if (status == CHILD_RUNNING) {
        return true;
    }
    if (status != EXIT_FAILURE && !has_status(self->ctl, EXIT_SUCCESS, 0)) {
        return false;
    }
    self->commands += status == EXIT_SUCCESS;
    child_free(self->ctl);
    const char *const *words =
        COMMANDS[rng_between(&self->random, 0, sizeof COMMANDS / sizeof COMMANDS[0] - 1)];
    self->ctl = launch_ctl(&self->server, WORDS(words[0], words[1]));
    return started(self->ctl);
}

bool site_turn(site *self, int quarter)
{
    bool going = is_running(self->server.process);
    tally_footprint(&self->of_server, self->server.process, quarter);
    while (child_next_event(self->server.process, NULL, 0)) {
    }
    child_forget(self->server.process);
    for (size_t i = 0; i < SITE_SCREENS; i++) {
        going = going && is_running(self->relays[i].process) && is_running(self->screens[i]);
        tally_footprint(&self->of_screens[i], self->screens[i], quarter);
        tally_readings(&self->of_screens[i], self->screens[i], &self->server, quarter);
        child_write(self->screens[i], "buzz\n");
    }
    for (size_t i = 0; i < SITE_VISITORS; i++) {
        if (self->visitors[i]) {
            tally_readings(&self->of_visitors, self->visitors[i], &self->server, quarter);
        }
    }
    return going && replace_visitor(self) && give_command(self);
}

bool site_judge(const site *self)
{
    bool sound = tally_judge(&self->of_server, self->name, "server", false);
    for (size_t i = 0; i < SITE_SCREENS; i++) {
        sound &= tally_judge(&self->of_screens[i], self->name, LINKS[i], true);
    }
    sound &= tally_judge(&self->of_visitors, self->name, "visitors", true);
    if (self->commands == 0) {
        report("%s: no command was accepted", self->name);
    }
    return sound && self->commands > 0;
}
