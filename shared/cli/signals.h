/* Signals as something to wait for, so that no program needs a handler or a global. Call these
 * before starting any thread. A child process inherits the blocked signals. */
#ifndef SHARED_CLI_SIGNALS_H
#define SHARED_CLI_SIGNALS_H

/* Returns a descriptor that has input once SIGINT or SIGTERM has come, or -1. It also ignores
 * SIGPIPE. */
int signals_watch(void);

/* Returns a bell that each SIGHUP rings, or -1. */
int signals_watch_hangup(void);

#endif
