/* For the tests that misuse the public API. */
#ifndef TESTS_SUPPORT_MISUSE_H
#define TESTS_SUPPORT_MISUSE_H

#include "tests/support/test.h"

#define TOO_LATE ((INT64_C(1) << 62) + 1)

#define GIVES(result, call) cr_expect_eq(call, result, "%s should give %s", #call, #result)
#define SIZED(type, ...)    (&(type){.size = sizeof(type), __VA_ARGS__})
#define OVERSIZED(type)     (&(type){.size = sizeof(type) + 8})

#endif
