/* The connections: each one's life from greeting to leaving, and the limits that it is held to. */
#ifndef SERVER_CORE_PEERS_H
#define SERVER_CORE_PEERS_H

#include "server/core/commands.h"

#define DEFAULT_SILENCE_NS (10 * RS_SECOND)

typedef struct peers peers;

peers *peers_create(const rs_authority_config *config, rooms *all, commands *to_rooms,
                    outbox *to_peers, queue *events);
void peers_destroy(peers *self); /* before the rooms */

/* With `assigned`, which may be null, the peer joins that room whichever it asks for. */
rs_result peers_connect(peers *self, uint32_t number, const char *assigned, int64_t now_ns);
rs_result peers_disconnect(peers *self, uint32_t number, int64_t now_ns);
void peers_empty_room(peers *self, const room *closed, int64_t now_ns);
bool peers_have_connected(const peers *self);

bool peers_listen_to(const peers *self, uint32_t number);
rs_result peers_receive(peers *self, uint32_t number, const void *bytes, size_t length,
                        int64_t arrived_ns, int64_t now_ns);

/* Time replies come before all else. */
bool peers_owe_time(const peers *self);
bool peers_next_message(peers *self, int64_t now_ns, uint32_t *number, message *out);

/* As in rs_packet. */
bool peers_is_guest(const peers *self, uint32_t number);

/* False unless the peer has joined. */
bool peers_find(const peers *self, uint32_t number, const room **in, const delay_meter **delay);

/* The longest that a live client is silent. */
int64_t peers_patience(const peers *self);

void peers_run_timers(peers *self, int64_t now_ns);
int64_t peers_deadline(const peers *self);

#endif
