/* Writes a match as a match file that reads back the same, and is safe on a terminal. */
#ifndef SERVER_MATCH_MATCH_PRINT_H
#define SERVER_MATCH_MATCH_PRINT_H

#include "server/match/match_data.h"

#include <stdio.h>

/* Comments give each length in words, and the day of the start if it were launched at `wall_ns`. */
void match_print(FILE *out, const match_file *file, int64_t wall_ns);

#endif
