/* Runs another program and reads what it prints. Deadlines are on the clock of rs_now(). */
#ifndef CLIENT_TOOLS_CHILD_H
#define CLIENT_TOOLS_CHILD_H

#include "roundsync.h"

#include <jansson.h>
#include <sys/types.h>

/* A list of strings that ends with null. Where one is optional, NULL is the empty list. */
#define WORDS(...) ((const char *const[]){__VA_ARGS__, NULL})

#define CHILD_RUNNING (-1)

typedef struct {
    const char *const *environment; /* "NAME=value" to set, "NAME" to unset */
    int output;                     /* a descriptor for stdout, which is then not captured */
} child_options;

typedef struct child child;

/* A program named roundsync-* comes from $ROUNDSYNC_BUILD, or else from the caller's own folder;
 * any other from $PATH. The child is killed when the calling thread ends, however it ends. Its
 * output goes to files in memory, so that it never waits for a reader. `options` may be null.
 * Returns null and sets errno on failure. A program that cannot be run exits with 127. */
child *child_start(const char *const *words, const child_options *options);

/* Kills it if it still runs. Null is allowed. */
void child_free(child *self);

const char *child_name(const child *self);
pid_t child_pid(const child *self);
bool child_signal(child *self, int number); /* false if it has ended */

/* Writes to its stdin. False if it has ended or has left 64 KiB unread. */
bool child_write(child *self, const char *text);
void child_close_input(child *self);

/* The exit status, 128 plus the signal that killed it, or CHILD_RUNNING. 0 does not wait. */
int child_wait(child *self, int64_t deadline_ns);

/* All of stdout or stderr so far. Valid until the next call that reads the same stream. */
const char *child_output(child *self);
const char *child_errors(child *self);

/* Wait for `text` to appear after the previous match. False if the child ends first. */
bool child_await_output(child *self, const char *text, int64_t deadline_ns);
bool child_await_error(child *self, const char *text, int64_t deadline_ns);

/* Waits for the next event called `name`, or for any if that is null, and passes over the others.
 * Null if the child ends first. The event belongs to the child. A line that is not a JSON object
 * comes as {"event": "not_json"}. */
json_t *child_next_event(child *self, const char *name, int64_t deadline_ns);

/* An array of all events so far, passed over or not, which belongs to the child. */
json_t *child_events(child *self);

/* For long runs: frees the events that child_next_event has gone by, and the text they came in. */
void child_forget(child *self);

/* An event's fields. A missing one gives INT64_MIN, or "". */
int64_t event_number(const json_t *event, const char *field);
const char *event_text(const json_t *event, const char *field);
bool event_is(const json_t *event, const char *name);

#endif
