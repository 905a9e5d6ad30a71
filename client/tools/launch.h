/* Starts our own programs on loopback. `extra` words go last, so they override the usual ones. */
#ifndef CLIENT_TOOLS_LAUNCH_H
#define CLIENT_TOOLS_LAUNCH_H

#include "client/tools/child.h"
#include "shared/cli/report.h"

/* How long anything may take that should take a moment, on a busy machine under a sanitizer. */
#define PATIENCE_NS (20 * RS_SECOND)

/* A server, or a relay in front of one. */
typedef struct {
    child *process;
    char port[8];
    char address[24];     /* 127.0.0.1:PORT */
    char web_address[24]; /* of a server with --web; otherwise empty */
    int64_t offset_us;    /* the true server time minus the local time */
} endpoint;

/* Each takes a free port, and returns once it listens. The caller frees `process`. */
bool launch_server(endpoint *server, const char *const *extra, problem *why);
bool launch_relay(endpoint *relay, const endpoint *server, const char *link,
                  const char *const *extra, problem *why);

/* With JSON output. Null, with errno, on failure. */
child *launch_client(const endpoint *server, const char *const *extra,
                     const child_options *options);

child *launch_ctl(const endpoint *server, const char *const *extra);

/* How far ahead of the true server time a client's `tick` event is. */
int64_t tick_error_us(const json_t *tick, const endpoint *server);

#endif
