/* Stop signals as something to poll, so that no program needs a handler or a global. */
#ifndef SHARED_CLI_SIGNALS_H
#define SHARED_CLI_SIGNALS_H

/* Returns a descriptor that is readable once SIGINT or SIGTERM has come, or -1. It also ignores
 * SIGPIPE. Call it before starting any thread. A child process inherits the blocked signals. */
int signals_watch(void);

#endif
