/* Fits a weighted line through the brackets' midpoints.
 *
 * It needs no floor under the delay, so it serves where the corridor has nothing firm to lean on.
 * It assumes instead that the two directions are delayed alike, and measures how far they are not.
 */
#ifndef CLIENT_CORE_MIDLINE_H
#define CLIENT_CORE_MIDLINE_H

#include "client/core/trend.h"

trend midline_fit(const bracket_window *window);

#endif
