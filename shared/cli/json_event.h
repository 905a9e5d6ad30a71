/* The JSON events that more than one program prints. */
#ifndef SHARED_CLI_JSON_EVENT_H
#define SHARED_CLI_JSON_EVENT_H

#include "shared/names.h"
#include "shared/text/micros.h"

#include <jansson.h>

/* {"event": name, "local_us": ...} followed by `fields`, which it takes over. */
json_t *json_event(const char *name, int64_t local_ns, json_t *fields);

json_t *json_phase_event(const rs_event *event);
json_t *json_result_event(const rs_event *event);

/* Takes over `value`, and returns it as one line, without a newline, that is safe on a terminal.
 * The caller frees it. Null if memory ran out. */
char *json_line(json_t *value);

/* Takes over `value`, prints it as a line on stdout, and flushes. False if that failed. */
bool json_print(json_t *value);

#endif
