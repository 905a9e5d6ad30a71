/* --output window. */
#ifndef CLIENT_APP_WINDOW_WINDOW_H
#define CLIENT_APP_WINDOW_WINDOW_H

#include "client/app/session.h"

/* False, with the session untouched, if no window can be opened. */
bool window_run(session *link, problem *why);

#endif
