/* Growing arrays, for what happened in a run. Start from all zeros, and free `at`. */
#ifndef TESTS_SIM_ENGINE_LOG_H
#define TESTS_SIM_ENGINE_LOG_H

#include <stddef.h>
#include <stdint.h>

#define LOG(type)                                                                                  \
    struct {                                                                                       \
        type *at; /* NOLINT(bugprone-macro-parentheses): it is a type */                           \
        size_t count;                                                                              \
    }

#define LOG_ADD(log, item)                                                                         \
    ((log).at = log_grow((log).at, (log).count, sizeof *(log).at), (log).at[(log).count++] = (item))

#define LOG_LAST(log) ((log).at[(log).count - 1])

typedef LOG(int64_t) series;

/* Both end the program if memory runs out: a run with a hole in it would prove nothing. */
void *sim_allocate(size_t size);
void *log_grow(void *items, size_t count, size_t item_size);

/* The value that this share of them do not exceed, or INT64_MAX if there are none. It sorts. */
int64_t series_quantile(series *values, double share);

#endif
