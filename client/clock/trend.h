/* Chooses the line that suits the link, from corridors of several lengths and the midline. */
#ifndef CLIENT_CLOCK_TREND_H
#define CLIENT_CLOCK_TREND_H

#include "client/clock/bracket.h"

offset_line trend_fit(const bracket_window *all);

#endif
