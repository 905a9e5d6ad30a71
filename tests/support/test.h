/* What every Criterion file needs. */
#ifndef TESTS_SUPPORT_TEST_H
#define TESTS_SUPPORT_TEST_H

#include "client/tools/random.h"
#include "roundsync.h"

#include <criterion/criterion.h>
#include <inttypes.h>

/* Seconds. Criterion loses timeouts that differ within one program, so all suites share this. */
#define TEST_TIMEOUT 90

#define MS(count)      (RS_MILLISECOND * (count))
#define SECONDS(count) (RS_SECOND * (count))
#define COUNT(array)   (sizeof(array) / sizeof((array)[0]))

#endif
