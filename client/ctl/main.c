/* roundsync-ctl: gives one command, and says what became of it. */
#include "client/ctl/options.h"
#include "client/ctl/status.h"
#include "shared/cli/args.h"
#include "shared/cli/command_name.h"
#include "shared/cli/duration.h"
#include "shared/cli/json_event.h"
#include "shared/cli/key.h"
#include "shared/cli/signals.h"
#include "shared/cli/text.h"
#include "shared/os/wait.h"

#include <stdio.h>
#include <stdlib.h>

#define ANSWER_WITHIN_NS (5 * RS_SECOND)

/* `status` waits for a command that has just been given, so that it shows the outcome. */
#define SETTLE_WITHIN_NS RS_SECOND
#define SETTLE_STEP_NS   (10 * RS_MILLISECOND)

typedef struct {
    ctl_options options;
    rs_client *client;
    int stop;
    int news; /* a bell */
    bool interrupted;
    problem why;
} program;

static void wake(void *user)
{
    bell_ring(((const program *)user)->news);
}

static void wait_for_news(program *self, int64_t deadline_ns)
{
    awaited all[] = {{.descriptor = self->stop}, {.descriptor = self->news, .kind = WAIT_BELL}};
    wait_any(all, 2, deadline_ns);
    self->interrupted = all[0].ready;
}

static bool give_up(program *self)
{
    return problem_set(&self->why, "%s: %s", self->options.server,
                       self->interrupted ? "stopped before the server answered"
                                         : "no answer within 5 s; is the server running?");
}

static bool await_event(program *self, rs_event_type wanted, int64_t deadline_ns, rs_event *event)
{
    event->size = sizeof *event;
    while (!self->interrupted && rs_now() < deadline_ns) {
        if (rs_client_next_event(self->client, event) != RS_OK) {
            wait_for_news(self, deadline_ns);
        } else if (event->type == wanted) {
            return true;
        } else if (event->type == RS_EVENT_REFUSED) {
            return problem_set(&self->why, "%s", event->text);
        }
    }
    return give_up(self);
}

static bool give(program *self, rs_command_type type, int64_t value)
{
    rs_command command = {
        .size = sizeof command, .type = type, .value = value, .text = self->options.text};
    rs_result result = rs_client_command(self->client, &command);
    return result == RS_OK || problem_set(&self->why, "%s", rs_strerror(result));
}

static bool collect_screens(program *self, json_t *screens)
{
    rs_event page = {.cursor = 0};
    do {
        if (!give(self, RS_COMMAND_LIST, page.cursor) ||
            !await_event(self, RS_EVENT_LIST, rs_now() + ANSWER_WITHIN_NS, &page)) {
            return false;
        }
        status_collect(screens, &page);
    } while (page.cursor != 0);
    return true;
}

static bool read_settled(program *self, rs_reading *reading)
{
    int64_t began_ns = rs_now();
    while (!self->interrupted && rs_now() - began_ns < ANSWER_WITHIN_NS) {
        rs_client_read(self->client, rs_now(), reading);
        bool unsettled = reading->pending && reading->local_ns - began_ns < SETTLE_WITHIN_NS;
        if (reading->status == RS_STATUS_SYNCED && !unsettled) {
            return true;
        }
        wait_for_news(self, rs_now() + SETTLE_STEP_NS);
    }
    return give_up(self);
}

static bool show_status(program *self)
{
    json_t *screens = json_array();
    rs_reading reading = {.size = sizeof reading};
    bool known = collect_screens(self, screens) && read_settled(self, &reading);
    if (known && self->options.json) {
        json_print(status_json(&reading, screens));
    } else if (known) {
        status_print(&reading, screens);
    }
    json_decref(screens);
    return known;
}

static void print_outcome(const program *self, const rs_event *answer, bool accepted)
{
    const ctl_options *options = &self->options;
    const char *name = command_name(options->command);
    char room[TEXT_ESCAPED_SIZE(RS_NAME_SIZE)];
    if (options->json) {
        json_t *fields =
            json_pack("{ss ss sb ss*}", "room", answer->room, "command", name, "accepted", accepted,
                      "reason", accepted ? NULL : self->why.text);
        json_print(json_event("command", rs_now(), fields));
    } else if (accepted) {
        bool adds = options->command == RS_COMMAND_ADD;
        printf("[%s] %s%s%s: accepted\n", text_escape(room, sizeof room, answer->room), name,
               adds ? " " : "", adds ? duration_format(options->value).text : "");
    }
}

/* The library answers every command within five seconds, if only to say that the server did not. */
static bool steer(program *self)
{
    const ctl_options *options = &self->options;
    rs_event answer = {.size = sizeof answer};
    bool accepted = give(self, options->command, options->value) &&
                    await_event(self, RS_EVENT_COMMAND, RS_NEVER, &answer);
    if (accepted && answer.result == RS_ERR_TIMEOUT) {
        accepted = problem_set(&self->why, "%s: %s", options->server, answer.text);
    } else if (accepted && answer.result != RS_OK) {
        accepted =
            problem_set(&self->why, "%s refused: %s", command_name(options->command), answer.text);
    }
    print_outcome(self, &answer, accepted);
    return accepted;
}

static int run(program *self, operator_key *key)
{
    bool watches = self->options.command == RS_COMMAND_LIST;
    if (!watches && !key_load(key, self->options.key, &self->why)) {
        report("%s; copy the server's key here, and name it with --key", self->why.text);
        return EXIT_FAILURE;
    }
    rs_client_config config = {.size = sizeof config,
                               .server = self->options.server,
                               .room = self->options.room,
                               .name = "roundsync-ctl",
                               .role = RS_ROLE_CONTROLLER,
                               .sign = watches ? NULL : key_sign,
                               .key = key,
                               .wake = wake,
                               .user = self};
    rs_result result = rs_client_create(&config, &self->client);
    if (result != RS_OK) {
        report("%s: %s", config.server, rs_strerror(result));
        return result == RS_ERR_ADDRESS ? EXIT_USAGE : EXIT_FAILURE;
    }
    bool done = watches ? show_status(self) : steer(self);
    rs_client_destroy(self->client);
    if (!done) {
        report("%s", self->why.text);
    }
    return done || self->interrupted ? EXIT_SUCCESS : EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    (void)argc;
    program self = {
        .options = ctl_options_parse(argv), .stop = signals_watch(), .news = bell_open()};
    operator_key key;
    return run(&self, &key);
}
