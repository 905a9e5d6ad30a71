#include "tests/tools/x_screen.h"

#include "client/tools/launch.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* Xvfb keeps the screen as an XWD file, which ends with the pixels. */
static bool map_pixels(x_screen *self, const char *folder, size_t bytes, problem *why)
{
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/Xvfb_screen0", folder);
    int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0) {
        return problem_set(why, "cannot open %s: %s", path, strerror(errno));
    }
    size_t length = (size_t)lseek(file, 0, SEEK_END);
    const char *mapped = mmap(NULL, length, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    if (mapped == MAP_FAILED || length < bytes) {
        return problem_set(why, "%s does not hold the screen", path);
    }
    self->pixels = (const void *)(mapped + length - bytes);
    return true;
}

bool x_screen_open(x_screen *self, const char *folder, int width, int height, problem *why)
{
    char text[32];
    snprintf(text, sizeof text, "%dx%dx24", width, height);
    self->process = child_start(WORDS("Xvfb", "-displayfd", "1", "-screen", "0", text, "-fbdir",
                                      folder, "-nolisten", "tcp", "-nocursor", "-noreset"),
                                NULL);
    if (!self->process || !child_await_output(self->process, "\n", rs_now() + PATIENCE_NS)) {
        return problem_set(why, "Xvfb did not start: %s",
                           self->process ? child_errors(self->process) : strerror(errno));
    }
    snprintf(text, sizeof text, ":%ld", strtol(child_output(self->process), NULL, 10));
    setenv("DISPLAY", text, 1);
    return map_pixels(self, folder, sizeof *self->pixels * (size_t)width * (size_t)height, why);
}
