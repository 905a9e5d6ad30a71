/* Tells the page of each cue a little before it is due, so that the browser can start it on time.
 * It runs in the Worker, whose timers go on while a tab is hidden. */
#ifndef CLIENT_WEB_CHIMES_H
#define CLIENT_WEB_CHIMES_H

#include "client/view/sound.h"

/* Start from all zeros. */
typedef struct {
    sound_picker picker;
    int64_t changes_ns; /* as the previous reading foretold */
} chimes;

/* Returns when to call it next. */
int64_t chimes_advance(chimes *self, int64_t now_ns);

#endif
