/* Fits a weighted line through the brackets' midpoints.
 *
 * It needs no floor under the delay, so it serves where the corridor has nothing firm to lean on.
 * It assumes instead that the two directions are delayed alike, and measures how far they are not.
 */
#ifndef CLIENT_CLOCK_MIDLINE_H
#define CLIENT_CLOCK_MIDLINE_H

#include "client/clock/trend.h"

trend midline_fit(const bracket_window *window);

#endif
