#include "server/core/ballot.h"

#include "server/core/delay.h"
#include "shared/nanos.h"

/* Presses this close together are published together. */
#define GATHER_NS (200 * RS_MILLISECOND)

static bool has_pressed(const ballot *self, uint64_t client_id)
{
    for (uint32_t i = 0; i < self->presses; i++) {
        if (self->client_ids[i] == client_id) {
            return true;
        }
    }
    return false;
}

static void put(ballot *self, uint32_t place, uint64_t client_id, const rs_player *press)
{
    if (place < RS_MAX_LISTED) {
        self->ranking.players[place] = *press;
        self->client_ids[place] = client_id;
    }
}

void ballot_add(ballot *self, uint64_t client_id, rs_player press)
{
    if (has_pressed(self, client_id)) {
        return;
    }
    const rs_player *players = self->ranking.players;
    uint32_t published = self->ranking.count;
    if (published > 0) {
        press.server_ns = max_i64(press.server_ns, players[published - 1].server_ns);
    }
    uint32_t place = self->presses;
    for (; place > published && players[place - 1].server_ns > press.server_ns; place--) {
        put(self, place, self->client_ids[place - 1], &players[place - 1]);
    }
    put(self, place, client_id, &press);
    self->presses += self->presses < RS_MAX_LISTED;
}

int64_t ballot_deadline(const ballot *self)
{
    if (self->ranking.count == self->presses) {
        return RS_NEVER;
    }
    return self->ranking.players[self->ranking.count].server_ns + MAX_REACH_NS + GATHER_NS;
}

static bool ties_with_earlier(const rs_player *players, uint32_t place)
{
    int64_t earliest_ns = players[place].server_ns - players[place].bound_ns;
    for (uint32_t i = 0; i < place; i++) {
        if (players[i].server_ns + players[i].bound_ns >= earliest_ns) {
            return true;
        }
    }
    return false;
}

bool ballot_publish(ballot *self, int64_t now_ns)
{
    if (now_ns < ballot_deadline(self)) {
        return false;
    }
    player_list *ranking = &self->ranking;
    while (ranking->count < self->presses &&
           ranking->players[ranking->count].server_ns <= now_ns - MAX_REACH_NS) {
        ranking->players[ranking->count].tie = ties_with_earlier(ranking->players, ranking->count);
        ranking->count++;
    }
    return true;
}
