#include "shared/cli/signals.h"

#include <signal.h>
#include <stddef.h>
#include <sys/signalfd.h>

static int watch(int one, int other)
{
    sigset_t both;
    sigemptyset(&both);
    sigaddset(&both, one);
    sigaddset(&both, other);
    sigprocmask(SIG_BLOCK, &both, NULL);
    return signalfd(-1, &both, SFD_CLOEXEC | SFD_NONBLOCK);
}

int signals_watch(void)
{
    signal(SIGPIPE, SIG_IGN);
    return watch(SIGINT, SIGTERM);
}

int signals_watch_hangup(void)
{
    return watch(SIGHUP, SIGHUP);
}
