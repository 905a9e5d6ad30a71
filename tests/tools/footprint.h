/* What a running child costs, according to /proc. */
#ifndef TESTS_TOOLS_FOOTPRINT_H
#define TESTS_TOOLS_FOOTPRINT_H

#include "tests/tools/child.h"

/* A field that cannot be read is -1. */
typedef struct {
    int64_t resident_kib;
    int64_t allocated_kib; /* counts what has never been touched, too */
    int64_t files;
    int64_t cpu_ns;
} footprint;

footprint footprint_of(const child *process);

#endif
