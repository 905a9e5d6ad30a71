/* Named networks, as what they do to one datagram. Resending is left to the transport. */
#ifndef CLIENT_TOOLS_LINK_H
#define CLIENT_TOOLS_LINK_H

#include "client/tools/random.h"

#include <stddef.h>

#define LINK_DROPPED (-1)

/* The random walk of a clock's rate, in ppm per root second. */
#define LINK_WANDER_PPM 0.02

typedef enum {
    LINK_UP, /* from the client to the server */
    LINK_DOWN
} link_direction;

typedef struct {
    const char *name;
    double floor_ms[2];  /* by direction: the least delay */
    double queue_ms[2];  /* by direction: the mean wait on top of that... */
    int queue_stages;    /* ...as the sum of this many exponential waits */
    double jitter_ms;    /* the sigma of a normal spread, which leaves no steady floor */
    double spike_chance; /* of one more exponential wait... */
    double spike_ms;     /* ...with this mean */
    double loss;
    double bloat_ms;   /* an upstream queue, half full or more, in the last 20 s of every 40 */
    double reroute_ms; /* added both ways in the last 100 s of every 200 */
    double drift_ppm;  /* for a simulator: how much faster the server's clock runs */
} link_model;

const link_model *link_at(size_t index);       /* null past the last */
const link_model *link_find(const char *name); /* null if there is none */

/* The delay of a datagram that is sent `age_ns` after the link came up, or LINK_DROPPED. */
int64_t link_delay_ns(const link_model *model, rng *random, link_direction direction,
                      int64_t age_ns);

#endif
