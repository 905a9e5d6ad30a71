/* One run of roundsync-ctl: its connection, and waiting for the server. Whatever returns false
 * has set `why`. */
#ifndef CLIENT_CTL_CALL_H
#define CLIENT_CTL_CALL_H

#include "client/ctl/options.h"
#include "shared/cli/key.h"

typedef struct {
    const ctl_options *options;
    int64_t launched_ns;
    int stop;
    int news; /* a bell */
    operator_key key;
    rs_client *client;
    bool bad_usage;
    problem why;
} call;

call call_begin(const ctl_options *options);
void call_end(call *self);

/* A controller's, without a key, whose news ends call_wait. */
rs_client_config call_config(call *self);

/* Takes the result of creating a client. */
bool call_check(call *self, rs_result result);

bool call_connect(call *self, bool as_operator);

/* It may return early. False if a signal has come to stop the program. */
bool call_wait(call *self, int64_t deadline_ns);

bool call_await_event(call *self, rs_event_type wanted, int64_t deadline_ns, rs_event *event);

#endif
