/* ENet times its resends and timeouts by the wall clock, so a step of that clock drops peers or
 * stalls them. This definition takes the place of the one in ENet's shared library. It belongs to
 * the programs: libroundsync must not force it on a game. */
#include "roundsync.h"

#include <enet/enet.h>

enet_uint32 enet_time_get(void)
{
    return (enet_uint32)(rs_now() / RS_MILLISECOND);
}
