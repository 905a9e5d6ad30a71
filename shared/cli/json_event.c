#include "shared/cli/json_event.h"

#include "shared/cli/text.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

json_t *json_event(const char *name, int64_t local_ns, json_t *fields)
{
    json_t *event = json_pack("{ss sI}", "event", name, "local_us", json_us(local_ns));
    json_object_update_new(event, fields);
    return event;
}

json_t *json_phase_event(const rs_event *event)
{
    return json_event("phase", event->local_ns,
                      json_pack("{ss ss sI sI ss sI sI}", "room", event->room, "phase", event->name,
                                "round", (json_int_t)event->round, "server_us",
                                json_us(event->server_ns), "state", state_name(event->state),
                                "phase_number", (json_int_t)event->phase_number, "step",
                                (json_int_t)event->step));
}

json_t *json_result_event(const rs_event *event)
{
    json_t *ranking = json_array();
    for (uint32_t i = 0; i < event->count; i++) {
        const rs_player *player = &event->players[i];
        json_array_append_new(ranking, json_pack("{ss sI sI sb sb}", "name", player->name,
                                                 "server_us", json_us(player->server_ns),
                                                 "bound_us", json_us_up(player->bound_ns), "tie",
                                                 player->tie, "late", event->late[i]));
    }
    return json_event("result", event->local_ns,
                      json_pack("{ss sI sI so}", "room", event->room, "round",
                                (json_int_t)event->round, "opening", (json_int_t)event->opening,
                                "ranking", ranking));
}

/* Jansson escapes only the controls below a space. It leaves DEL, and the rest are all beyond
 * ASCII, where text_escape writes them as JSON does. */
static void escape_controls(char *out, size_t size, char *json)
{
    out[0] = '\0';
    while (json) {
        const char *piece = strsep(&json, "\x7f");
        size_t used = strlen(out);
        text_escape(out + used, size - used, piece);
        text_append(out, size, "%s", json ? "\\u007f" : "");
    }
}

char *json_line(json_t *value)
{
    char *json = json_dumps(value, JSON_COMPACT);
    json_decref(value);
    if (!json) {
        return NULL;
    }
    size_t size = strlen(json) * strlen("\\u007f") + 1;
    char *line = malloc(size);
    if (line) {
        escape_controls(line, size, json);
    }
    free(json);
    return line;
}

bool json_print(json_t *value)
{
    char *line = json_line(value);
    bool printed = line && puts(line) >= 0 && fflush(stdout) == 0;
    free(line);
    return printed;
}
