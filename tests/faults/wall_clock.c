/* Preloaded into one program, this shifts every reading of the wall clock that it can take, the
 * kernel's stamps on datagrams included. The machine's own clock is left alone. */
#include "shared/os/clock.h"
#include "tests/faults/wall_steps.h"

#include <fcntl.h>
#include <linux/sockios.h>
#include <stdarg.h>
#include <stdlib.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/time.h>
#include <unistd.h>

static const wall_steps *taken; /* set once, before main: libc's calls carry no context */

__attribute__((constructor)) static void map_steps(void)
{
    const char *path = getenv(WALL_STEPS_VARIABLE);
    int file = path ? open(path, O_RDONLY) : -1;
    taken = mmap(NULL, sizeof *taken, PROT_READ, MAP_SHARED, file, 0);
    if (taken == MAP_FAILED) {
        abort();
    }
    close(file);
}

/* A stamp from before a step keeps the old clock's time, as a real one would. */
static void shift(struct timespec *time)
{
    int64_t true_ns = clock_from_timespec(*time);
    int64_t shifted_ns = true_ns;
    for (uint32_t i = 0; taken && i < taken->count; i++) {
        shifted_ns += taken->steps[i].at_ns <= true_ns ? taken->steps[i].by_ns : 0;
    }
    *time = clock_to_timespec(shifted_ns);
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's names are reserved */

int clock_gettime(clockid_t which, struct timespec *time)
{
    int result = (int)syscall(SYS_clock_gettime, which, time);
    if (result == 0 && (which == CLOCK_REALTIME || which == CLOCK_REALTIME_COARSE)) {
        shift(time);
    }
    return result;
}

int gettimeofday(struct timeval *restrict time, void *restrict zone)
{
    (void)zone;
    int64_t now_ns = clock_read(CLOCK_REALTIME);
    *time = (struct timeval){now_ns / RS_SECOND, now_ns % RS_SECOND / RS_MICROSECOND};
    return 0;
}

time_t time(time_t *copy)
{
    time_t now = clock_read(CLOCK_REALTIME) / RS_SECOND;
    if (copy) {
        *copy = now;
    }
    return now;
}

int ioctl(int descriptor, unsigned long request, ...)
{
    va_list rest;
    va_start(rest, request);
    void *argument = va_arg(rest, void *);
    va_end(rest);
    int result = (int)syscall(SYS_ioctl, descriptor, request, argument);
    if (result == 0 && request == SIOCGSTAMPNS) {
        shift(argument);
    }
    return result;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
