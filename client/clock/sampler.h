/* Decides when to ask the server for the time, and pairs each reply with its request. */
#ifndef CLIENT_CLOCK_SAMPLER_H
#define CLIENT_CLOCK_SAMPLER_H

#include "roundsync.h"

#define MAX_UNANSWERED 16

typedef struct {
    bool waiting;
    uint32_t id;
    int64_t sent_ns;
} time_request;

typedef struct {
    bool in_turn;  /* as the textbook methods do: in a burst, each request waits for a reply */
    bool reliable; /* replies are only ever late, so requests must not pile up behind them */
    bool hurried;
    uint64_t seed; /* scatters the intervals */
    int64_t interval_ns;
    int64_t due_ns;
    uint32_t burst_left; /* requests still to be sent at the quick pace of a sync */
    uint32_t next_id;    /* it never starts again, so no old reply can pass for a new one */
    uint32_t oldest_id;  /* the first since the newest that has been answered */
    time_request sent[MAX_UNANSWERED];
} sampler;

/* For datagrams. The first request is due at once. */
void sampler_init(sampler *self, bool in_turn);

/* For each new reliable connection: a request is due at once, and older ones are forgotten. */
void sampler_connect(sampler *self, uint64_t seed);

/* Sees to it that so many requests are on their way, at the quick pace of a sync. */
void sampler_burst(sampler *self, uint32_t count);

/* The server may be a new one. Datagrams from the old could still come, and will be ignored. */
void sampler_doubt(sampler *self);

/* The interval that the server asks for, if that is over a second. A hurry halves it. */
void sampler_pace(sampler *self, int64_t interval_ns, bool hurried, int64_t now_ns);

int64_t sampler_deadline(const sampler *self);

/* The most that may pass between two requests. */
int64_t sampler_longest_gap(const sampler *self);

/* On a connection: when the oldest unanswered request left, or 0 if there is none. */
int64_t sampler_waiting_since(const sampler *self);

/* True, with the request's id, if one is to leave at `now_ns`. */
bool sampler_request(sampler *self, int64_t now_ns, uint32_t *id);

/* True, with the time at which it left, if this request was waiting for its reply. */
bool sampler_reply(sampler *self, uint32_t id, int64_t *sent_ns);

#endif
