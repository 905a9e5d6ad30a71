/* Writes a match as a match file that reads back the same, and is safe on a terminal. */
#ifndef SERVER_MATCH_MATCH_PRINT_H
#define SERVER_MATCH_MATCH_PRINT_H

#include "roundsync.h"

#include <stdio.h>

void match_print(FILE *out, const rs_match *match, int64_t start_of_day_ns);

#endif
