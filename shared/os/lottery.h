/* Chooses the guest that is to give its connection up to a newcomer.
 *
 * It is drawn by lot: if the oldest always went, a crowd that came quickly enough would let nobody
 * finish joining. An address that holds a quarter of the guests draws among its own, so a flood
 * from one machine displaces nobody else. */
#ifndef SHARED_OS_LOTTERY_H
#define SHARED_OS_LOTTERY_H

#include "shared/hash.h"

#include "roundsync.h"

typedef struct {
    uint32_t entries;
    uint32_t drawn;
} urn;

typedef struct {
    uint32_t newcomer; /* its address */
    uint64_t noise;
    urn all;
    urn own;
} lottery;

static inline lottery lottery_begin(uint32_t newcomer)
{
    return (lottery){.newcomer = newcomer, .noise = hash_number(HASH_START, (uint64_t)rs_now())};
}

/* Every entry so far is as likely to be the one drawn. */
static inline void urn_add(urn *self, uint32_t peer, uint64_t noise)
{
    self->drawn = (uint32_t)(noise >> 32) % ++self->entries == 0 ? peer : self->drawn;
}

static inline void lottery_enter(lottery *self, uint32_t peer, uint32_t address)
{
    self->noise = hash_number(self->noise, peer);
    urn_add(&self->all, peer, self->noise);
    if (address == self->newcomer) {
        urn_add(&self->own, peer, self->noise);
    }
}

/* False if none has entered. */
static inline bool lottery_draw(const lottery *self, uint32_t *peer)
{
    *peer = 4 * self->own.entries >= self->all.entries ? self->own.drawn : self->all.drawn;
    return self->all.entries > 0;
}

#define DISPLACED "it has no seat, and a newcomer needs its connection"

#endif
