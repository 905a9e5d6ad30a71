#include "server/core/ranking.h"

#include "shared/nanos.h"

press press_delayed(press self, int64_t earliest_ns)
{
    if (self.at_ns < earliest_ns) {
        self.bound_ns += earliest_ns - self.at_ns;
        self.at_ns = earliest_ns;
        self.late = true;
    }
    return self;
}

const press *ranking_find(const ranking *self, const identity *who)
{
    for (const press *entry = self->presses; entry < self->presses + self->count; entry++) {
        if (identity_matches(&entry->who, who)) {
            return entry;
        }
    }
    return NULL;
}

static void put(ranking *self, uint32_t place, const press *entry)
{
    if (place < RS_MAX_LISTED) {
        self->presses[place] = *entry;
    }
}

void ranking_add(ranking *self, press added)
{
    if (ranking_find(self, &added.who)) {
        return;
    }
    if (self->published > 0) {
        added = press_delayed(added, self->presses[self->published - 1].at_ns);
    }
    uint32_t place = self->count;
    for (; place > self->published && self->presses[place - 1].at_ns > added.at_ns; place--) {
        put(self, place, &self->presses[place - 1]);
    }
    put(self, place, &added);
    self->count += self->count < RS_MAX_LISTED;
}

void ranking_name(ranking *self, const identity *who, bool counts)
{
    for (uint32_t i = self->published; i < self->count; i++) {
        press entry = self->presses[i];
        if (entry.who.client_id == who->client_id && !entry.who.name[0]) {
            memmove(self->presses + i, self->presses + i + 1, (--self->count - i) * sizeof entry);
            entry.who = *who;
            if (counts) {
                ranking_add(self, entry);
            }
            return;
        }
    }
}

static bool can_publish(const ranking *self)
{
    return self->published < self->count && self->presses[self->published].who.name[0];
}

int64_t ranking_deadline(const ranking *self)
{
    return can_publish(self) ? self->presses[self->published].at_ns + MAX_REACH_NS + GATHER_NS
                             : RS_NEVER;
}

/* A late press ties with none: its wide bound must not buy it a share of first place. */
static bool ties_with_earlier(const press *first, const press *entry)
{
    for (const press *earlier = first; earlier < entry && !entry->late; earlier++) {
        if (!earlier->late &&
            earlier->at_ns + earlier->bound_ns >= entry->at_ns - entry->bound_ns) {
            return true;
        }
    }
    return false;
}

bool ranking_publish(ranking *self, int64_t now_ns)
{
    if (now_ns < ranking_deadline(self)) {
        return false;
    }
    while (can_publish(self) && self->presses[self->published].at_ns <= now_ns - MAX_REACH_NS) {
        press *entry = &self->presses[self->published++];
        entry->tie = ties_with_earlier(self->presses, entry);
    }
    return true;
}

player_list ranking_list(const ranking *self, race which)
{
    player_list list = {.race = which, .count = self->published};
    for (uint32_t i = 0; i < list.count; i++) {
        const press *entry = &self->presses[i];
        list.players[i] =
            (rs_player){.server_ns = entry->at_ns, .bound_ns = entry->bound_ns, .tie = entry->tie};
        memcpy(list.players[i].name, entry->who.name, RS_NAME_SIZE);
        list.late[i] = entry->late;
    }
    return list;
}
