#include "client/ctl/call.h"

#include "shared/cli/signals.h"
#include "shared/os/wait.h"

call call_begin(const ctl_options *options)
{
    return (call){
        .options = options, .launched_ns = rs_now(), .stop = signals_watch(), .news = bell_open()};
}

void call_end(call *self)
{
    rs_client_destroy(self->client);
}

static void wake(void *user)
{
    bell_ring(((const call *)user)->news);
}

rs_client_config call_config(call *self)
{
    return (rs_client_config){.size = sizeof(rs_client_config),
                              .server = self->options->server,
                              .room = self->options->room,
                              .name = "roundsync-ctl",
                              .role = RS_ROLE_CONTROLLER,
                              .wake = wake,
                              .user = self};
}

bool call_check(call *self, rs_result result)
{
    self->bad_usage = result == RS_ERR_ADDRESS;
    return result == RS_OK ||
           problem_set(&self->why, "%s: %s", self->options->server, rs_strerror(result));
}

bool call_connect(call *self, bool as_operator)
{
    rs_client_config config = call_config(self);
    if (as_operator) {
        problem why;
        if (!key_load(&self->key, self->options->key, &why)) {
            return problem_set(&self->why, "%s; copy the server's key here, and name it with --key",
                               why.text);
        }
        config.sign = key_sign;
        config.key = &self->key;
    }
    return call_check(self, rs_client_create(&config, &self->client));
}

bool call_wait(call *self, int64_t deadline_ns)
{
    awaited all[] = {{.descriptor = self->stop}, {.descriptor = self->news, .kind = WAIT_BELL}};
    wait_any(all, 2, deadline_ns);
    return !all[0].ready ||
           problem_set(&self->why, "%s: stopped before the server answered", self->options->server);
}

bool call_await_event(call *self, rs_event_type wanted, int64_t deadline_ns, rs_event *event)
{
    event->size = sizeof *event;
    while (rs_now() < deadline_ns) {
        if (rs_client_next_event(self->client, event) != RS_OK) {
            if (!call_wait(self, deadline_ns)) {
                return false;
            }
        } else if (event->type == wanted) {
            return true;
        } else if (event->type == RS_EVENT_REFUSED) {
            return problem_set(&self->why, "%s", event->text);
        }
    }
    return problem_set(&self->why, "%s: no answer within 5 s; is the server running?",
                       self->options->server);
}
