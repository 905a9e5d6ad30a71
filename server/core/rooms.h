/* All of an authority's rooms, by name and in the order of their opening. Only a walk takes longer
 * when there are more of them. */
#ifndef SERVER_CORE_ROOMS_H
#define SERVER_CORE_ROOMS_H

#include "server/core/room.h"

typedef struct rooms rooms;

rooms *rooms_create(outbox *to_peers, queue *events, uint64_t epoch);
void rooms_destroy(rooms *self);

/* Checks and copies a match. Whatever the result, free the schedule afterwards. */
rs_result description_from_match(description *self, const rs_match *match, int64_t now_ns);

rs_result rooms_open(rooms *self, const description *match, int64_t now_ns);

/* The room can no longer be found. It lasts until its members have been sent away. */
void rooms_close(rooms *self, const room *which);

/* A room that has been closed, for the caller to empty and destroy; or null. */
room *rooms_take_closed(rooms *self);

/* A null or empty name means the first. */
room *rooms_find(const rooms *self, const char *name);

/* The first if `after` is null; null at the end. */
room *rooms_next(const rooms *self, const room *after);
uint32_t rooms_count(const rooms *self);
void rooms_move_to_front(rooms *self, const room *which);

/* As in room.h. */
room *rooms_next_due(const rooms *self, int64_t now_ns);
void rooms_catch_up(rooms *self, int64_t now_ns);
int64_t rooms_deadline(const rooms *self);

#endif
