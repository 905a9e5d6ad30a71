/* The cards that open over a frame: the keys, the reset question and the message being typed. */
#ifndef CLIENT_APP_WINDOW_DIALOG_H
#define CLIENT_APP_WINDOW_DIALOG_H

#include "client/app/window/paint.h"
#include "client/view/controls.h"

void dialog_draw(const painter *pen, const controls *keys, const char *notice);

#endif
