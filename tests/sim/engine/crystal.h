/* A machine's steady clock, as a function of the simulator's true time. */
#ifndef TESTS_SIM_ENGINE_CRYSTAL_H
#define TESTS_SIM_ENGINE_CRYSTAL_H

#include <stdbool.h>
#include <stdint.h>

typedef struct {
    int64_t step_ns; /* default: it is exact */
    bool blurred;    /* as in a browser, each tick comes early by a random part of a step */
    bool declared;   /* its program sets `resolution_ns` */
} ticking;

typedef struct {
    int64_t true_ns;  /* at this true time... */
    int64_t local_ns; /* ...it shows this */
    double fast_ppm;
    ticking ticks;
} crystal;

int64_t crystal_read(const crystal *self, int64_t true_ns);
int64_t crystal_exact(const crystal *self, int64_t true_ns); /* as if it did not tick */

/* The first true time at which it shows `local_ns` or more. RS_NEVER stays RS_NEVER. */
int64_t crystal_reaches(const crystal *self, int64_t local_ns);

/* Changes its rate from `true_ns` on, without a step. */
void crystal_retune(crystal *self, int64_t true_ns, double by_ppm);

#endif
