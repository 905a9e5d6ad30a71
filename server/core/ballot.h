/* One round's presses of the buzzer, ranked by when they were made.
 *
 * A press is published only once no earlier one can still arrive, so that no screen ever shows a
 * winner who is then displaced. */
#ifndef SERVER_CORE_BALLOT_H
#define SERVER_CORE_BALLOT_H

#include "shared/protocol.h"

typedef struct {
    player_list ranking; /* its count covers the published presses; the rest follow them */
    uint32_t presses;
    uint64_t client_ids[RS_MAX_LISTED];
} ballot;

/* Ignores a client's second press, and any press behind the first RS_MAX_LISTED. */
void ballot_add(ballot *self, uint64_t client_id, rs_player press);

/* When ballot_publish next has work, or RS_NEVER. */
int64_t ballot_deadline(const ballot *self);

/* True if the published ranking has grown. */
bool ballot_publish(ballot *self, int64_t now_ns);

#endif
