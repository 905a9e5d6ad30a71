/* The client's command line. */
#ifndef CLIENT_APP_OPTIONS_H
#define CLIENT_APP_OPTIONS_H

#include "roundsync.h"

typedef enum {
    OUTPUT_WINDOW,
    OUTPUT_TERMINAL,
    OUTPUT_JSON,
    OUTPUT_ANY /* a window if there is a display */
} output_kind;

typedef struct {
    int monitor;       /* from 1; 0: the default */
    int width, height; /* 0: the default */
    bool placed;
    int x, y;
    int tile, tiles; /* this window is number `tile`, from 1, of `tiles` in a row; or both 0 */
} placement;

typedef struct {
    const char *server;
    const char *room;
    const char *name;
    const char *key_path;
    const char *record_path;
    const char *screenshot_path;
    const char *sounds_path;
    output_kind output;
    rs_sync sync;
    placement place;
    int64_t exit_after_ns; /* RS_NEVER if not given */
    int volume;            /* percent */
    bool is_operator;
    bool watch;
    bool fullscreen;
    bool clean;
    bool mute;
    bool diagnostics;
} options;

/* Bad usage ends the program. */
options options_parse(char **argv);

#endif
