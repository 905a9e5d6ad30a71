/* Gives an operator's command, and says what became of it. */
#ifndef CLIENT_CTL_STEER_H
#define CLIENT_CTL_STEER_H

#include "client/ctl/call.h"

bool steer(call *self);

#endif
