/* Seeded random numbers, the same on every machine. */
#ifndef CLIENT_TOOLS_RANDOM_H
#define CLIENT_TOOLS_RANDOM_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    uint64_t state; /* any seed will do */
} rng;

uint64_t rng_next(rng *self);
int64_t rng_between(rng *self, int64_t least, int64_t most); /* both included */
double rng_unit(rng *self);                                  /* between 0 and 1, both excluded */
bool rng_chance(rng *self, double probability);
double rng_exponential(rng *self, double mean);
double rng_normal(rng *self, double sigma);

#endif
