/* What `roundsync-ctl status` prints. */
#ifndef CLIENT_CTL_STATUS_H
#define CLIENT_CTL_STATUS_H

#include "roundsync.h"

#include <jansson.h>

/* Adds the screens of an RS_EVENT_LIST to the array. */
void status_collect(json_t *screens, const rs_event *page);

json_t *status_json(const rs_reading *reading, json_t *screens);
void status_print(const rs_reading *reading, const json_t *screens);

#endif
