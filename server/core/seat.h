/* A peer that has joined: its dealings with its room, in the protocol version that it speaks. */
#ifndef SERVER_CORE_SEAT_H
#define SERVER_CORE_SEAT_H

#include "server/core/commands.h"

typedef struct seat seat;

/* Is the hello signed with the authority's key? */
bool seat_is_for_operator(const message *hello, challenge greeting,
                          const rs_authority_config *config);

/* Null if memory has run out. */
seat *seat_take(room *in, uint32_t peer, challenge greeting, const message *hello, int64_t now_ns);
void seat_leave(seat *self, int64_t now_ns);

room *seat_room(const seat *self);
member *seat_member(const seat *self);

/* The answer is part of the peer's next standing. */
void seat_press(seat *self, const message *buzz, const delay_meter *delay, int64_t arrived_ns);

/* Makes a request of the command. False if that is not signed with the authority's key. */
bool seat_request(seat *self, const message *in, const rs_authority_config *config, request *out);

/* RS_NONE if there is nothing to say, and RS_ERR_CHANGED if it cannot be said in this version. */
rs_result seat_write(seat *self, owed what, const rs_authority_config *config, int64_t now_ns,
                     message *out);
bool seat_lacks_phases(const seat *self);

#endif
