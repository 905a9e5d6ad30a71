/* One race's presses, ranked by when they were made.
 *
 * A press is published only once no earlier one can still arrive, so that no screen ever shows a
 * winner who is then displaced. */
#ifndef SERVER_CORE_RANKING_H
#define SERVER_CORE_RANKING_H

#include "server/core/delay.h"
#include "server/core/identity.h"
#include "shared/message.h"

/* Presses this close together are published together. */
#define GATHER_NS (200 * RS_MILLISECOND)

typedef struct {
    identity who;
    int64_t at_ns;
    int64_t bound_ns;
    bool late;
    bool tie;
} press;

typedef struct {
    press presses[RS_MAX_LISTED];
    uint32_t count;
    uint32_t published;
} ranking;

/* Dates a press later than its stamp. It is marked, and its bound grows to cover the stamp. */
press press_delayed(press self, int64_t earliest_ns);

const press *ranking_find(const ranking *self, const identity *who);

/* Ignores a player's second press, and any press behind the first RS_MAX_LISTED. */
void ranking_add(ranking *self, press added);

/* A press whose player had no name yet gets it, or goes if it does not count or is a second one. */
void ranking_name(ranking *self, const identity *who, bool counts);

/* When ranking_publish next has work, or RS_NEVER. */
int64_t ranking_deadline(const ranking *self);

/* True if the published ranking has grown. */
bool ranking_publish(ranking *self, int64_t now_ns);

/* The published presses. */
player_list ranking_list(const ranking *self, race which);

#endif
