/* Fits a robust line through the brackets' midpoints.
 *
 * It needs no floor under the delay, so it serves where a corridor has nothing firm to lean on.
 * It assumes instead that the two directions are delayed alike. */
#ifndef CLIENT_CLOCK_MIDLINE_H
#define CLIENT_CLOCK_MIDLINE_H

#include "client/clock/bracket.h"

typedef struct {
    offset_line line;
    double scatter; /* the midpoints' weighted standard deviation about it; positive */
} midline;

midline midline_fit(const bracket_window *window);

#endif
