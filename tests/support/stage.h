/* The real window on a virtual X server, with a server and a JSON client in the same room. */
#ifndef TESTS_SUPPORT_STAGE_H
#define TESTS_SUPPORT_STAGE_H

#include "tests/support/process.h"
#include "tests/tools/x_screen.h"

#define STAGE_WIDTH  400
#define STAGE_HEIGHT 240

typedef struct {
    sandbox *home;
    x_screen screen;
    endpoint server;
    child *window;
    child *witness;
} stage;

/* All but the window, for a match file with this text. */
stage stage_open(const char *match);

/* Starts the window, named Stage and filling the screen, and gives it the keyboard once it shows a
 * countdown. */
void stage_show(stage *self, const char *flag);

/* Runs a program on the display, which must succeed. */
void stage_run(stage *self, const char *const *words);

/* Waits until the top left corner has this colour, or with `wanted` false any other. */
void stage_await_ground(stage *self, uint32_t colour, bool wanted);

/* Stops the window, if it still runs, and expects it to have had no trouble. */
void stage_close(stage *self);

#endif
