/* The diagnostics view: each exchange's interval, and what the three methods make of them. */
#ifndef CLIENT_APP_WINDOW_PLOT_H
#define CLIENT_APP_WINDOW_PLOT_H

#include "client/app/history.h"
#include "client/app/window/paint.h"

void plot_draw(const painter *pen, box area, const view *shown, const history *samples);

#endif
