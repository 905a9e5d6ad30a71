/* What the link needs of rs_replica beyond its public functions. */
#ifndef CLIENT_CORE_REPLICA_H
#define CLIENT_CORE_REPLICA_H

#include "roundsync.h"

/* Of the server that greeted it last. */
bool replica_server_is_old(const rs_replica *self);

#endif
