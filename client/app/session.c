#include "client/app/session.h"

#include "shared/cli/args.h"
#include "shared/cli/signals.h"
#include "shared/cli/text.h"
#include "shared/nanos.h"
#include "shared/os/clock.h"

#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/eventfd.h>
#include <unistd.h>

void session_fail(session *self, const char *format, ...)
{
    if (!self->failure.text[0]) {
        va_list values;
        va_start(values, format);
        text_append_list(self->failure.text, sizeof self->failure.text, format, values);
        va_end(values);
        self->exit_status = EXIT_FAILURE;
    }
    self->stopped = true;
}

static void wake(void *user)
{
    const session *self = user;
    eventfd_write(self->wake_fd, 1);
}

static void start_client(session *self)
{
    const options *chosen = self->chosen;
    rs_client_config config = {
        .size = sizeof config,
        .server = chosen->server,
        .room = chosen->room,
        .name = chosen->name,
        .sync = chosen->sync,
        .role = chosen->watch ? RS_ROLE_WATCHER : RS_ROLE_PLAYER,
        .sign = chosen->is_operator ? key_sign : NULL,
        .key = &self->key,
        .wake = wake,
        .user = self,
    };
    rs_result result = rs_client_create(&config, &self->client);
    if (result != RS_OK) {
        session_fail(self, "cannot connect to '%s': %s", chosen->server,
                     result == RS_ERR_SYSTEM ? strerror(errno) : rs_strerror(result));
        self->exit_status = result == RS_ERR_ADDRESS ? EXIT_USAGE : EXIT_FAILURE;
    }
}

bool session_open(session *self, const options *chosen)
{
    *self = (session){
        .chosen = chosen,
        .known = {.server = chosen->server, .name = chosen->name, .watching = chosen->watch},
        .signal_fd = signals_watch(),
        .wake_fd = eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK),
        .exit_ns = chosen->exit_after_ns == RS_NEVER ? RS_NEVER : rs_now() + chosen->exit_after_ns,
    };
    problem why;
    if (self->signal_fd < 0 || self->wake_fd < 0) {
        session_fail(self, "cannot start: %s", strerror(errno));
    } else if (chosen->is_operator && !key_load(&self->key, chosen->key_path, &why)) {
        session_fail(self, "%s", why.text);
    } else {
        start_client(self);
    }
    /* Last, so that a mistyped address does not cost an earlier recording. */
    if (!self->stopped && chosen->record_path) {
        self->record = fopen(chosen->record_path, "we");
        if (!self->record) {
            session_fail(self, "cannot write %s: %s", chosen->record_path, strerror(errno));
        }
    }
    return !self->stopped;
}

int session_close(session *self)
{
    rs_client_destroy(self->client);
    if (self->record) {
        fclose(self->record);
    }
    close(self->wake_fd);
    close(self->signal_fd);
    sodium_memzero(&self->key, sizeof self->key);
    if (self->failure.text[0]) {
        report("%s", self->failure.text);
    }
    return self->exit_status;
}

bool session_running(const session *self)
{
    return !self->stopped && rs_now() < self->exit_ns;
}

static void tell(session *self, const char *what, const char *cause)
{
    board_notify(&self->known, rs_now(), "%s: %s", what, cause);
    if (!self->hold_notices) {
        report("%s: %s", what, cause);
    }
}

/* A full disk ends the recording, and not the countdown. */
static void record(session *self, const rs_sample *sample)
{
    fprintf(self->record, "%" PRId64 ",%" PRId64 ",%" PRId64 ",%" PRId64 "\n", sample->t1,
            sample->t2, sample->t3, sample->t4);
    if (fflush(self->record) != 0) {
        tell(self, "Recording has stopped", strerror(errno));
        fclose(self->record);
        self->record = NULL;
        self->exit_status = EXIT_FAILURE;
    }
}

static void note_drop(session *self, const char *cause)
{
    if (strcmp(cause, self->last_drop) != 0) {
        snprintf(self->last_drop, sizeof self->last_drop, "%s", cause);
        tell(self, "Reconnecting", cause);
    }
}

bool session_next_event(session *self, rs_event *event)
{
    event->size = sizeof *event;
    if (rs_client_next_event(self->client, event) != RS_OK) {
        return false;
    }
    board_hear(&self->known, event);
    if (event->type == RS_EVENT_SAMPLE) {
        self->last_drop[0] = '\0';
        if (self->record) {
            record(self, &event->sample);
        }
    } else if (event->type == RS_EVENT_DROPPED) {
        note_drop(self, board_reason(event));
    } else if (event->type == RS_EVENT_REFUSED) {
        session_fail(self, "refused by %s: %s", self->chosen->server, board_reason(event));
    }
    return true;
}

rs_reading session_read(session *self, int64_t local_ns)
{
    rs_reading reading = {.size = sizeof reading};
    rs_client_read(self->client, local_ns, &reading);
    board_follow(&self->known, &reading);
    return reading;
}

rs_result session_command(session *self, rs_command command)
{
    command.size = sizeof command;
    rs_result result = rs_client_command(self->client, &command);
    if (result != RS_OK) {
        rs_event refusal = {.type = RS_EVENT_COMMAND,
                            .local_ns = rs_now(),
                            .command = command.type,
                            .result = result};
        board_hear(&self->known, &refusal);
    }
    return result;
}

bool session_wait(session *self, int64_t deadline_ns, int input_fd)
{
    enum {
        WAKE,
        STOP,
        OUTPUT,
        INPUT,
        WATCHED
    };
    struct pollfd watched[WATCHED] = {
        [WAKE] = {.fd = self->wake_fd, .events = POLLIN},
        [STOP] = {.fd = self->signal_fd, .events = POLLIN},
        [OUTPUT] = {.fd = STDOUT_FILENO}, /* errors are reported unasked */
        [INPUT] = {.fd = input_fd, .events = POLLIN},
    };
    if (self->stopped) {
        return false;
    }
    /* Linux lets a poll run a thousandth over its time. So stop short, and come back for the rest.
     */
    int64_t wait_ns = clock_wait_ns(min_i64(deadline_ns, self->exit_ns));
    wait_ns -= wait_ns > 50 * RS_MILLISECOND && wait_ns < RS_SECOND ? wait_ns / 1000 : 0;
    struct timespec wait = clock_to_timespec(wait_ns);
    ppoll(watched, WATCHED, &wait, NULL);
    if (watched[WAKE].revents) {
        eventfd_t count = 0;
        eventfd_read(self->wake_fd, &count);
    }
    self->stopped = watched[STOP].revents || watched[OUTPUT].revents;
    return watched[INPUT].revents != 0;
}

/* A reader that has stalled must not keep a signal or --exit-after from ending the program. */
static bool wait_for_room(session *self)
{
    struct pollfd watched[] = {{.fd = STDOUT_FILENO, .events = POLLOUT},
                               {.fd = self->signal_fd, .events = POLLIN}};
    do {
        struct timespec wait = clock_wait_until(self->stopped ? 0 : self->exit_ns);
        ppoll(watched, 2, &wait, NULL);
        self->stopped |= watched[1].revents != 0;
    } while (!watched[0].revents && session_running(self));
    return watched[0].revents != 0;
}

void session_print(session *self, const char *text)
{
    while (*text && wait_for_room(self)) {
        ssize_t written = write(STDOUT_FILENO, text, strnlen(text, PIPE_BUF));
        if (written >= 0) {
            text += written;
        } else if (errno == EPIPE) {
            self->stopped = true;
            return;
        } else if (errno != EINTR && errno != EAGAIN) {
            session_fail(self, "cannot write the output: %s", strerror(errno));
            return;
        }
    }
}
