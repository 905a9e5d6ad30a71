/* Messages to packets, and back. */
#ifndef SHARED_PROTOCOL_H
#define SHARED_PROTOCOL_H

#include "shared/message.h"
#include "shared/wire.h"

/* Encodes into `buffer`, and points `packet` at it. False if a field is out of range. */
bool message_encode(message *self, uint8_t buffer[RS_MAX_PACKET], rs_packet *packet);

/* RS_ERR_MALFORMED or RS_ERR_VERSION come with the cause, in words, in `reason`. */
rs_result message_decode(message *self, const void *bytes, size_t length,
                         char reason[RS_TEXT_SIZE]);

/* Words the reason for a well-formed message that has come at the wrong time. */
rs_result message_unexpected(const message *self, char reason[RS_TEXT_SIZE]);

/* A time message's type and id, which tell it from the others on its connection. 0 for any other
 * packet. */
uint64_t message_time_key(const void *bytes, size_t length);

/* A client of version 1 knows no openings, so each is a run of its own to it. */
race race_for_version_1(race whole);

/* Says in the fields of version 1 what can be said in them. */
void message_for_version_1(message *self);

#endif
