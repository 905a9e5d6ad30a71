/* The server's one thread of work: it carries bytes between the hosts and the authority. */
#ifndef SERVER_APP_LOOP_H
#define SERVER_APP_LOOP_H

#include "server/app/journal.h"
#include "server/app/listener.h"
#include "server/app/store.h"

typedef struct {
    rs_authority *authority;
    listener port;
    journal *log;
    store *state; /* null without --state */
    int stop;     /* readable when it is time to stop */

    /* If there is a `reload`, it is called for RS_EVENT_RELOAD, and when the bell `hangup` rings.
     */
    void (*reload)(void *user);
    void *user;
    int hangup;
} server;

/* Serves until it is told to stop. False, with errno set, if it could not begin. */
bool loop_run(server *parts);

#endif
