/* The one way to wait. Whatever can be waited for is a descriptor: a socket, a stream, a signal
 * (shared/cli/signals.h), or a bell that another thread rings.
 *
 * A deadline is a time by rs_now(). A wait may end early, and none lasts over a second: it does
 * not count time spent suspended, so that is how late a deadline can be after the machine wakes. */
#ifndef SHARED_OS_WAIT_H
#define SHARED_OS_WAIT_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define WAIT_MOST_AWAITED 8
#define WAIT_SET_BATCH    256

/* An error or a hang-up on the descriptor ends any of these. */
typedef enum {
    WAIT_INPUT,
    WAIT_BELL, /* as input, and the bell is then silenced */
    WAIT_OUTPUT,
    WAIT_HANGUP
} wait_kind;

typedef struct {
    int descriptor; /* -1 is passed over */
    wait_kind kind;
    bool ready;
} awaited;

/* Both return whether anything is ready. */
bool wait_any(awaited *all, size_t count, int64_t deadline_ns);
bool wait_one(int descriptor, wait_kind kind, int64_t deadline_ns);

/* A bell is ready from a ring until it is silenced. -1, with errno set, if none can be had. */
int bell_open(void);
void bell_ring(int bell);
void bell_silence(int bell);

/* A set holds thousands of sockets at no cost for the quiet ones. It is a descriptor too, with
 * input while any member has input. A socket leaves it by being closed. */
int wait_set_open(void);
bool wait_set_add(int set, int descriptor, uint32_t tag);

/* Returns how many are ready, with their tags. The deadline is rounded up to a millisecond. */
size_t wait_set_take(int set, int64_t deadline_ns, uint32_t tags[WAIT_SET_BATCH]);

#endif
