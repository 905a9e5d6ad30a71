/* All that one instance of the module shows. The Worker changes it, and the page reads a copy. */
#ifndef CLIENT_WEB_SCREEN_H
#define CLIENT_WEB_SCREEN_H

#include "client/view/board.h"
#include "client/web/local_clock.h"

typedef struct {
    local_clock clock;
    rs_replica *replica;
    board known;
} web_screen;

extern web_screen screen;

/* The replica's reading, which is never "synced" on a clock that has slept. */
rs_reading screen_read(int64_t local_ns);

#endif
