/* What a running child costs, according to /proc. */
#ifndef TESTS_TOOLS_FOOTPRINT_H
#define TESTS_TOOLS_FOOTPRINT_H

#include "client/tools/child.h"

/* A field that cannot be read is -1. */
typedef struct {
    int64_t resident_kib;
    int64_t peak_resident_kib;
    int64_t allocated_kib; /* counts what has never been touched, too */
    int64_t files;
} footprint;

footprint footprint_of(const child *process);

/* Are all its threads waiting for something? One that spins never is, however busy the machine. */
bool footprint_asleep(const child *process);

#endif
