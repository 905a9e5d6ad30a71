#include "shared/os/wait.h"

#include "shared/os/clock.h"

#include <poll.h>
#include <sys/epoll.h>
#include <sys/eventfd.h>
#include <sys/signalfd.h>
#include <unistd.h>

bool wait_any(awaited *all, size_t count, int64_t deadline_ns)
{
    static const short EVENTS[] = {
        [WAIT_INPUT] = POLLIN, [WAIT_BELL] = POLLIN, [WAIT_OUTPUT] = POLLOUT, [WAIT_HANGUP] = 0};
    struct pollfd polled[WAIT_MOST_AWAITED];
    for (size_t i = 0; i < count; i++) {
        polled[i] = (struct pollfd){.fd = all[i].descriptor, .events = EVENTS[all[i].kind]};
    }
    /* Linux lets a wait run a thousandth over its time, so a long one stops that much short. */
    int64_t wait_ns = clock_wait_ns(deadline_ns);
    wait_ns -= wait_ns > 50 * RS_MILLISECOND && wait_ns < RS_SECOND ? wait_ns / 1000 : 0;
    struct timespec wait = clock_to_timespec(wait_ns);
    int found = ppoll(polled, count, &wait, NULL);
    for (size_t i = 0; i < count; i++) {
        all[i].ready = polled[i].revents != 0;
        if (all[i].ready && all[i].kind == WAIT_BELL) {
            bell_silence(all[i].descriptor);
        }
    }
    return found > 0;
}

bool wait_one(int descriptor, wait_kind kind, int64_t deadline_ns)
{
    return wait_any(&(awaited){.descriptor = descriptor, .kind = kind}, 1, deadline_ns);
}

int bell_open(void)
{
    return eventfd(0, EFD_CLOEXEC | EFD_NONBLOCK);
}

void bell_ring(int bell)
{
    eventfd_write(bell, 1);
}

void bell_silence(int bell)
{
    struct signalfd_siginfo ring; /* a signal rings with more bytes than a thread */
    while (read(bell, &ring, sizeof ring) == sizeof ring) {
    }
}

int wait_set_open(void)
{
    return epoll_create1(EPOLL_CLOEXEC);
}

bool wait_set_add(int set, int descriptor, uint32_t tag)
{
    struct epoll_event wanted = {.events = EPOLLIN, .data.u32 = tag};
    return epoll_ctl(set, EPOLL_CTL_ADD, descriptor, &wanted) == 0;
}

size_t wait_set_take(int set, int64_t deadline_ns, uint32_t tags[WAIT_SET_BATCH])
{
    struct epoll_event ready[WAIT_SET_BATCH];
    int wait_ms = (int)((clock_wait_ns(deadline_ns) + RS_MILLISECOND - 1) / RS_MILLISECOND);
    size_t count = (size_t)max_i64(epoll_wait(set, ready, WAIT_SET_BATCH, wait_ms), 0);
    for (size_t i = 0; i < count; i++) {
        tags[i] = ready[i].data.u32;
    }
    return count;
}
