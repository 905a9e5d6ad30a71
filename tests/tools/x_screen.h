/* A virtual X server whose pixels can be read as they change. */
#ifndef TESTS_TOOLS_X_SCREEN_H
#define TESTS_TOOLS_X_SCREEN_H

#include "client/tools/child.h"
#include "shared/cli/report.h"

typedef struct {
    child *process;
    const uint32_t *pixels; /* row by row, 0xRRGGBB under a byte that means nothing */
} x_screen;

/* Keeps the screen in `folder`, and points DISPLAY at it. The caller frees `process`. The pixels
 * last as long as the program. */
bool x_screen_open(x_screen *self, const char *folder, int width, int height, problem *why);

#endif
