/* What a page asks of the server. Each request bears a ticket, and so does its answer. */
#ifndef CLIENT_WEB_REQUESTS_H
#define CLIENT_WEB_REQUESTS_H

#include "roundsync.h"

/* Answers the request that this event concludes, if any. */
void requests_hear(const rs_event *event);

/* Gives up on all that are unanswered. */
void requests_forget(void);

#endif
