#include "tests/tools/footprint.h"

#include "shared/cli/file.h"
#include "shared/os/clock.h"

#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int64_t number_after(const char *text, const char *label)
{
    const char *found = text ? strstr(text, label) : NULL;
    return found ? strtoll(found + strlen(label), NULL, 10) : -1;
}

static int64_t count_files(pid_t pid)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/fd/*", pid);
    glob_t found = {0};
    int64_t count = glob(pattern, GLOB_NOSORT, NULL, &found) == 0 ? (int64_t)found.gl_pathc : -1;
    globfree(&found);
    return count;
}

static int64_t cpu_time(pid_t pid)
{
    clockid_t clock = 0;
    struct timespec used;
    bool known = clock_getcpuclockid(pid, &clock) == 0 && clock_gettime(clock, &used) == 0;
    return known ? clock_from_timespec(used) : -1;
}

footprint footprint_of(const child *process)
{
    pid_t pid = child_pid(process);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    size_t length = 0;
    char *status = file_read(path, UINT16_MAX, &length);
    footprint used = {.resident_kib = number_after(status, "VmRSS:"),
                      .allocated_kib = number_after(status, "VmData:"),
                      .files = count_files(pid),
                      .cpu_ns = cpu_time(pid)};
    free(status);
    return used;
}
