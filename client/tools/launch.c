#include "client/tools/launch.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t count_words(const char *const *words)
{
    size_t count = 0;
    while (words && words[count]) {
        count++;
    }
    return count;
}

static child *start_joined(const char *const *usual, const char *const *extra,
                           const child_options *options)
{
    size_t usual_count = count_words(usual);
    size_t count = usual_count + count_words(extra);
    const char **words = calloc(count + 1, sizeof *words);
    if (!words) {
        return NULL;
    }
    for (size_t i = 0; i < count; i++) {
        words[i] = i < usual_count ? usual[i] : extra[i - usual_count];
    }
    child *process = child_start(words, options);
    free(words);
    return process;
}

/* Returns the `listening` event, or null. */
static json_t *start_listening(endpoint *self, const char *const *usual, const char *const *extra,
                               problem *why)
{
    *self = (endpoint){.process = start_joined(usual, extra, NULL)};
    if (!self->process) {
        problem_set(why, "cannot start %s: %s", usual[0], strerror(errno));
        return NULL;
    }
    json_t *first = child_next_event(self->process, NULL, rs_now() + PATIENCE_NS);
    if (!event_is(first, "listening")) {
        const char *errors = child_errors(self->process);
        problem_set(why, "%s did not start: %.*s", usual[0], (int)strcspn(errors, "\n"), errors);
        child_free(self->process);
        self->process = NULL;
        return NULL;
    }
    snprintf(self->port, sizeof self->port, "%d", (uint16_t)event_number(first, "port"));
    snprintf(self->address, sizeof self->address, "127.0.0.1:%s", self->port);
    if (json_object_get(first, "web_port")) {
        snprintf(self->web_address, sizeof self->web_address, "127.0.0.1:%d",
                 (uint16_t)event_number(first, "web_port"));
    }
    return first;
}

bool launch_server(endpoint *server, const char *const *extra, problem *why)
{
    json_t *listening = start_listening(
        server, WORDS("roundsync-server", "--bind", "127.0.0.1", "--port", "0", "--json"), extra,
        why);
    if (listening) {
        server->offset_us =
            event_number(listening, "server_us") - event_number(listening, "local_us");
    }
    return listening != NULL;
}

bool launch_relay(endpoint *relay, const endpoint *server, const char *link,
                  const char *const *extra, problem *why)
{
    json_t *listening = start_listening(
        relay, WORDS("roundsync-lag", "--listen", "0", "--to", server->address, "--link", link),
        extra, why);
    relay->offset_us = server->offset_us;
    return listening != NULL;
}

child *launch_client(const endpoint *server, const char *const *extra, const child_options *options)
{
    return start_joined(WORDS("roundsync-client", server->address, "--output", "json"), extra,
                        options);
}

child *launch_ctl(const endpoint *server, const char *const *extra)
{
    return start_joined(WORDS("roundsync-ctl", "--server", server->address), extra, NULL);
}

int64_t tick_error_us(const json_t *tick, const endpoint *server)
{
    return event_number(tick, "server_us") - event_number(tick, "local_us") - server->offset_us;
}
