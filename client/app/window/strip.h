/* A window too low for lines above and below the digits. They take its height, and what most needs
 * saying goes beside them. */
#ifndef CLIENT_APP_WINDOW_STRIP_H
#define CLIENT_APP_WINDOW_STRIP_H

#include "client/app/window/paint.h"

void strip_draw(const painter *pen, box area, const view *shown);

#endif
