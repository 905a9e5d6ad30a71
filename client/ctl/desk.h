/* `roundsync-ctl desk`: the link to the operator's page. */
#ifndef CLIENT_CTL_DESK_H
#define CLIENT_CTL_DESK_H

#include "client/ctl/call.h"

bool desk_show(call *self);

#endif
