/* Decides when to ask the server for the time, and pairs each reply with its request. */
#ifndef CLIENT_CLOCK_SAMPLER_H
#define CLIENT_CLOCK_SAMPLER_H

#include "client/clock/tracker.h"
#include "shared/protocol.h"

#define MAX_UNANSWERED 16

typedef struct {
    rs_sync method;
    uint64_t seed; /* scatters the intervals */
    int64_t interval_ns;
    int64_t due_ns;
    uint32_t burst_left; /* requests still to be sent at the quick pace of a sync */
    uint32_t next_id;
    uint32_t oldest_id; /* the first that is unanswered: replies come in order */
    int64_t sent_ns[MAX_UNANSWERED];
} sampler;

/* How many exchanges make a sync. */
uint32_t sampler_needed(rs_sync method);

/* For a new connection: the first request is due at once, and older ones are forgotten. */
void sampler_start(sampler *self, rs_sync method, uint64_t seed);

/* Sends the next requests at the quick pace of a sync. */
void sampler_burst(sampler *self);

int64_t sampler_deadline(const sampler *self);

/* The most that may pass between two requests. */
int64_t sampler_longest_gap(const sampler *self);

/* When the oldest unanswered request left, or 0 if there is none. */
int64_t sampler_waiting_since(const sampler *self);

/* True, with the request's id, if one is to leave at `now_ns`. */
bool sampler_request(sampler *self, int64_t now_ns, uint32_t *id);

/* False if the reply answers no request. */
bool sampler_reply(sampler *self, const msg_time *reply, int64_t arrived_ns, exchange *out);

#endif
