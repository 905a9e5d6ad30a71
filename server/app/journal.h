/* The server's log: plain words on stderr, or JSON events on stdout. It never blocks, and what
 * strangers can cause is rate-limited. */
#ifndef SERVER_APP_JOURNAL_H
#define SERVER_APP_JOURNAL_H

#include "roundsync.h"

#include <jansson.h>

typedef struct journal journal;

typedef enum {
    TOPIC_MATCH,   /* always logged */
    TOPIC_PHASES,  /* which can be a millisecond long, in any number of rooms */
    TOPIC_COMINGS, /* joins and leaves */
    TOPIC_FAULTS,  /* peers sent away, and commands refused */
    TOPIC_STRAYS,  /* datagrams from no peer, which must not crowd out the faults */
    TOPIC_COUNT
} journal_topic;

journal *journal_open(bool json);
bool journal_close(journal *self); /* false if stdout has failed */

/* Whether the topic's limit allows one more entry. If not, it is counted as left out. */
bool journal_admits(journal *self, journal_topic topic, int64_t now_ns);

/* One entry, in both forms. It takes over `event`. */
void journal_write(journal *self, json_t *event, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

/* A line of our own for stderr, with no time before it and nothing escaped. */
void journal_show(journal *self, const char *line);

/* Goes to stderr in words, and also to stdout as a `warning` event. */
void journal_warn(journal *self, const char *format, ...) __attribute__((format(printf, 2, 3)));

/* Says how many entries were left out, at most every five seconds. Returns when next to call. */
int64_t journal_summarise(journal *self, int64_t now_ns);

#endif
