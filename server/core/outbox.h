/* What each peer has yet to be sent.
 *
 * Most of it is a bit that says what the peer is owed. The message is made as it leaves, from the
 * state at that time, so a burst of changes costs a peer one packet and the server no memory. */
#ifndef SERVER_CORE_OUTBOX_H
#define SERVER_CORE_OUTBOX_H

#include "shared/message.h"

/* In the order of sending. */
typedef enum {
    OWE_FAREWELL = 1 << 0, /* a newcomer has taken its name: it is to be sent away */
    OWE_GREETING = 1 << 1,
    OWE_MATCH = 1 << 2,
    OWE_PHASES = 1 << 3,
    OWE_STANDING = 1 << 4,
    OWE_PLAN = 1 << 5,
    OWE_NOTICE = 1 << 6,
    OWE_ANSWER = 1 << 7, /* posted */
    OWE_RANKING = 1 << 8,
    OWE_ROSTER = 1 << 9,
    OWE_LIST = 1 << 10,     /* posted */
    OWE_ROOMS = 1 << 11,    /* posted */
    OWE_NO_START = 1 << 12, /* all are ready, but the start could not be stored */
    OWE_REFUSAL = 1 << 13   /* posted, once nothing but an answer is left */
} owed;

typedef struct outbox outbox;

outbox *outbox_create(uint32_t peers);
void outbox_destroy(outbox *self);

/* Forgets what the peer is owed. From now on it is this connection, or none if that is 0. */
void outbox_reset(outbox *self, uint32_t peer, uint64_t connection);

void outbox_owe(outbox *self, uint32_t peer, unsigned what);

/* Keeps a copy, in place of any other of its kind. False if memory has run out, or the peer is
 * another connection by now. */
bool outbox_post(outbox *self, uint32_t peer, uint64_t connection, owed kind,
                 const message *letter);

/* What has been posted of this kind and not yet sent, or null. */
const message *outbox_posted(outbox *self, uint32_t peer, owed kind);

bool outbox_is_empty(const outbox *self);

/* Takes the next thing that is owed, or 0. If it was posted, it is put into `letter`. */
owed outbox_next(outbox *self, uint32_t *peer, message *letter);

#endif
