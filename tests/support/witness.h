/* A server under a fault, and a well-behaved client that must not notice it. */
#ifndef TESTS_SUPPORT_WITNESS_H
#define TESTS_SUPPORT_WITNESS_H

#include "tests/support/process.h"
#include "tests/tools/footprint.h"

typedef struct {
    sandbox *box;
    endpoint server;
    child *client;
    footprint before; /* the server's, once the client had synced */
    int64_t began_ns;
} witness;

/* As sandbox_open, with ASan set to put up with a preloaded library and to reuse freed memory. */
sandbox *fault_sandbox(void);

/* The path of something that `make` has built. */
const char *fault_built(sandbox *box, const char *name);

/* Starts both, and returns once the client has synced. */
witness witness_begin(const char *const *server_extra);

/* Returns once the client has taken a sample that it asked for after this call. */
void witness_await_sample(child *client);

/* It synced once, so it kept its connection, and every tick was within its bound. */
void witness_expect_unharmed(child *client, const endpoint *server);

void witness_expect_flat_memory(const child *process, footprint before);

/* Stops both. The client must still get answers and be unharmed, and the server no larger. */
void witness_end(const witness *self);

/* How many events of that name it has printed so far. */
int witness_count(child *process, const char *name);

#endif
