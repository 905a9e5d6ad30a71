/* The authority's events, on their way to the game. */
#ifndef SERVER_CORE_EVENTS_H
#define SERVER_CORE_EVENTS_H

#include "shared/queue.h"
#include "shared/utf8.h"

#include "roundsync.h"

#define MAX_EVENTS 1024

/* Until it is taken, an event's `local_ns` is a server time. */
static inline void events_emit(queue *events, const char *room_name, int64_t now_ns,
                               rs_event *event)
{
    event->local_ns = now_ns;
    utf8_append(event->room, sizeof event->room, room_name);
    queue_push_over(events, event);
}

/* One call can send every client away, with two events each, or end a race in every room. */
static inline void events_allow_for(queue *events, uint32_t clients)
{
    size_t limit = MAX_EVENTS + 2 * (size_t)clients;
    events->limit = limit > events->limit ? limit : events->limit;
}

/* What can come by the thousand waits while this holds, so that it pushes nothing out. */
static inline bool events_are_piling_up(const queue *events)
{
    return events->count >= MAX_EVENTS / 2;
}

#endif
