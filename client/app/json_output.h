/* --output json: one event a line on stdout, and one command a line from stdin. */
#ifndef CLIENT_APP_JSON_OUTPUT_H
#define CLIENT_APP_JSON_OUTPUT_H

#include "client/app/session.h"

void json_output_run(session *link);

#endif
