/* The saved state. Users keep these bytes, so every later release must read each format as it is.
 */
#ifndef SERVER_CORE_SAVED_H
#define SERVER_CORE_SAVED_H

#include "server/core/commands.h"

void saved_write(wire *w, const rooms *all, const commands *given, int64_t now_ns);

typedef struct {
    rooms *rooms;
    commands *commands;
    queue *events;
    int64_t elapsed_ns; /* since the save; negative if that is unknown */
    int64_t now_ns;     /* on success it becomes the server time that carries on from the save */
} restoring;

/* On failure the rooms are as they were. */
rs_result saved_restore(restoring *into, const void *bytes, size_t length);

#endif
