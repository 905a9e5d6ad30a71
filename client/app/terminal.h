/* --output terminal: a full screen with keys on a terminal, and plain lines anywhere else. */
#ifndef CLIENT_APP_TERMINAL_H
#define CLIENT_APP_TERMINAL_H

#include "client/app/session.h"

void terminal_run(session *link);

#endif
