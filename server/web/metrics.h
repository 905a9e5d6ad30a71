/* What the server counts, for /metrics. */
#ifndef SERVER_WEB_METRICS_H
#define SERVER_WEB_METRICS_H

#include "roundsync.h"

typedef struct metrics metrics;

/* Peers from `first_web_peer` on are WebSockets. Null if memory has run out. */
metrics *metrics_open(uint32_t peers, uint32_t first_web_peer);
void metrics_close(metrics *self);

/* Show it each of the authority's events, and each packet either way. */
void metrics_event(metrics *self, const rs_event *event);
void metrics_sent(metrics *self, const rs_packet *packet, int64_t sent_ns);
void metrics_received(metrics *self, uint32_t peer, const void *bytes, size_t length,
                      int64_t arrived_ns);

/* A transport has dropped a peer. `reason` must be one of a few constant phrases. */
void metrics_dropped(metrics *self, uint32_t peer, const char *reason);

/* The save that the latest RS_EVENT_SAVE asked for is over. */
void metrics_saved(metrics *self, bool stored, int64_t now_ns);

/* In Prometheus's text format. The caller frees it. Null if memory has run out. */
char *metrics_text(const metrics *self);

#endif
