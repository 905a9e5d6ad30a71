/* Who a player is. */
#ifndef SERVER_CORE_IDENTITY_H
#define SERVER_CORE_IDENTITY_H

#include "roundsync.h"

#include <string.h>

typedef struct {
    uint64_t client_id;
    char name[RS_NAME_SIZE]; /* one of a kind in its room; empty until that is settled */
} identity;

/* The same client under another name, or another client under the same name, is the same player. */
static inline bool identity_matches(const identity *self, const identity *other)
{
    return self->client_id == other->client_id ||
           (self->name[0] && strcmp(self->name, other->name) == 0);
}

#endif
