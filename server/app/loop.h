/* The server's one thread of work: it carries bytes between the transports and the authority. */
#ifndef SERVER_APP_LOOP_H
#define SERVER_APP_LOOP_H

#include "server/app/journal.h"
#include "server/app/listener.h"
#include "server/app/reloader.h"
#include "server/app/results.h"
#include "server/app/store.h"
#include "server/app/wall_watch.h"
#include "server/web/web.h"

typedef struct {
    rs_authority *authority;
    listener port;
    web *pages; /* null without --web; its peers are numbered after the port's */
    journal *log;
    store *state;      /* null without --state */
    results *rankings; /* null without --results */
    reloader *files;
    wall_watch wall;
    int stop;   /* readable when it is time to stop */
    int hangup; /* a bell, for SIGHUP */
} server;

/* How many peer numbers the two transports use. */
uint32_t loop_peers(const server *parts);

/* Serves until it is told to stop. False, with errno set, if it could not begin. */
bool loop_run(server *parts);

#endif
