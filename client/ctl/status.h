/* `roundsync-ctl status` and `rooms`. */
#ifndef CLIENT_CTL_STATUS_H
#define CLIENT_CTL_STATUS_H

#include "client/ctl/call.h"

bool status_show(call *self);

#endif
