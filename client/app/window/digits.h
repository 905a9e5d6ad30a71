/* The countdown, as large as fits were it the view's `widest`, so that it keeps its size. */
#ifndef CLIENT_APP_WINDOW_DIGITS_H
#define CLIENT_APP_WINDOW_DIGITS_H

#include "client/app/window/paint.h"

/* On one line; or, in a tall area, with the minutes above the seconds. */
void digits_draw(const painter *pen, box area, alignment align, const view *shown);

/* What one line of that height takes. */
double digits_width(const painter *pen, double height, const view *shown);

#endif
