/* The yardstick: the loop from ENet's tutorial, on one host of 4,095 slots with ENet's defaults.
 * It sends each client a fixed match, so that it syncs, and echoes its time requests. */
#ifndef TESTS_BENCH_LOAD_PLAIN_H
#define TESTS_BENCH_LOAD_PLAIN_H

#include <stdint.h>
#include <sys/types.h>

/* Forks it on a free loopback port. Returns its process id, or -1. */
pid_t plain_start(uint16_t *port);

#endif
