/* Asks a server how one room stands, or every room. A connection shows a single room, so it makes
 * one for each, several at a time. It needs no key, and waits for nothing but a name lookup. */
#ifndef SHARED_CLI_SURVEY_H
#define SHARED_CLI_SURVEY_H

#include "roundsync.h"
#include "shared/cli/report.h"

#include <jansson.h>

/* After SURVEY_WAITING, call again when the config's `wake` is called, or this much later. */
#define SURVEY_PATIENCE_NS (10 * RS_MILLISECOND)

typedef struct survey survey;

typedef enum {
    SURVEY_STATUS, /* the next room's `status` event, for the caller to take over */
    SURVEY_WAITING,
    SURVEY_DONE,
    SURVEY_FAILED
} survey_step;

/* It takes `server`, `room`, `wake` and `user` from `config`, and they must outlive it. */
rs_result survey_begin(const rs_client_config *config, bool all_rooms, survey **begun);
void survey_end(survey *self);

survey_step survey_next(survey *self, json_t **status, problem *why);

#endif
