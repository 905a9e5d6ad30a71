#include "tests/tools/footprint.h"

#include "shared/cli/file.h"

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

footprint footprint_of(const child *process)
{
    pid_t pid = child_pid(process);
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/status", pid);
    size_t length = 0;
    char *status = file_read(path, UINT16_MAX, &length);
    footprint used = {.resident_kib = number_after(status, "VmRSS:"),
                      .peak_resident_kib = number_after(status, "VmHWM:"),
                      .allocated_kib = number_after(status, "VmData:"),
                      .files = count_files(pid)};
    free(status);
    return used;
}

bool footprint_asleep(const child *process)
{
    char pattern[64];
    snprintf(pattern, sizeof pattern, "/proc/%d/task/*/status", child_pid(process));
    glob_t threads = {0};
    bool asleep = glob(pattern, GLOB_NOSORT, NULL, &threads) == 0;
    for (size_t i = 0; asleep && i < threads.gl_pathc; i++) {
        size_t length = 0;
        char *status = file_read(threads.gl_pathv[i], UINT16_MAX, &length);
        asleep = status && strstr(status, "State:\tS");
        free(status);
    }
    globfree(&threads);
    return asleep;
}
