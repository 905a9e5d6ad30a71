#include "client/tools/random.h"

#include <math.h>

/* SplitMix64. */
uint64_t rng_next(rng *self)
{
    self->state += UINT64_C(0x9e3779b97f4a7c15);
    uint64_t bits = self->state;
    bits = (bits ^ (bits >> 30)) * UINT64_C(0xbf58476d1ce4e5b9);
    bits = (bits ^ (bits >> 27)) * UINT64_C(0x94d049bb133111eb);
    return bits ^ (bits >> 31);
}

int64_t rng_between(rng *self, int64_t least, int64_t most)
{
    uint64_t choices = (uint64_t)most - (uint64_t)least + 1;
    uint64_t bits = rng_next(self);
    return (int64_t)((uint64_t)least + (choices ? bits % choices : bits));
}

double rng_unit(rng *self)
{
    return ((double)(rng_next(self) >> 12) + 0.5) * 0x1p-52;
}

bool rng_chance(rng *self, double probability)
{
    return rng_unit(self) < probability;
}

double rng_exponential(rng *self, double mean)
{
    return -mean * log(rng_unit(self));
}

double rng_normal(rng *self, double sigma)
{
    double radius = sqrt(-2 * log(rng_unit(self)));
    return sigma * radius * cos(2 * M_PI * rng_unit(self));
}
