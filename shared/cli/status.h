/* How a room stands, as `roundsync-ctl status` gives it. */
#ifndef SHARED_CLI_STATUS_H
#define SHARED_CLI_STATUS_H

#include "roundsync.h"

#include <jansson.h>

/* The fields of a `status` event, less the screens. */
json_t *status_json(const rs_reading *reading);

/* Adds the screens of an RS_EVENT_LIST to the array. */
void status_add_screens(json_t *screens, const rs_event *page);

#endif
