#include "tests/sim/engine/log.h"

#include <math.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

static void *or_die(void *memory)
{
    if (!memory) {
        fputs("the simulator has run out of memory\n", stderr);
        abort();
    }
    return memory;
}

void *sim_allocate(size_t size)
{
    return or_die(calloc(1, size));
}

/* The capacity is the next power of two, so it need not be stored. */
void *log_grow(void *items, size_t count, size_t item_size)
{
    bool full = (count & (count - 1)) == 0;
    return full ? or_die(realloc(items, (count ? 2 * count : 1) * item_size)) : items;
}

static int ascending(const void *one, const void *other)
{
    int64_t a = *(const int64_t *)one;
    int64_t b = *(const int64_t *)other;
    return (a > b) - (a < b);
}

int64_t series_quantile(series *values, double share)
{
    if (values->count == 0) {
        return INT64_MAX;
    }
    qsort(values->at, values->count, sizeof *values->at, ascending);
    return values->at[(size_t)fmax(ceil(share * (double)values->count), 1) - 1];
}
