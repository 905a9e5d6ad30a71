#include "shared/cli/survey.h"

#include "shared/cli/json_event.h"
#include "shared/cli/status.h"

#include <stdlib.h>

#define MOST_AT_ONCE     8
#define ANSWER_WITHIN_NS (5 * RS_SECOND)

/* It waits for a command that has just been given, so that it shows the outcome. */
#define SETTLE_WITHIN_NS RS_SECOND

/* A connection that reads a list page by page: the rooms, or one room's screens. */
typedef struct {
    rs_client *client;
    json_t *list;
    bool has_list;
    int64_t heard_ns; /* of the latest page, or when it began */
    rs_result failure;
} visit;

struct survey {
    rs_client_config config;
    visit names; /* unused for a single room */
    visit rooms[MOST_AT_ONCE];
    size_t begun;
    size_t told;
    problem why;
};

static bool fail(survey *self, visit *failed, rs_result result, const char *reason)
{
    failed->failure = result;
    return problem_set(&self->why, "%s: %s", self->config.server, reason);
}

static bool ask(survey *self, visit *asking, rs_command command)
{
    command.size = sizeof command;
    asking->heard_ns = rs_now();
    rs_result result = rs_client_command(asking->client, &command);
    return result == RS_OK || fail(self, asking, result, rs_strerror(result));
}

static bool visit_begin(survey *self, visit *begun, const char *room, rs_command_type list)
{
    rs_client_config config = self->config;
    config.room = room;
    *begun = (visit){.list = json_array()};
    rs_result result = rs_client_create(&config, &begun->client);
    return result == RS_OK ? ask(self, begun, (rs_command){.type = list})
                           : fail(self, begun, result, rs_strerror(result));
}

static void visit_end(visit *ended)
{
    rs_client_destroy(ended->client);
    json_decref(ended->list);
    *ended = (visit){0};
}

static bool take_page(survey *self, visit *reader, const rs_event *page)
{
    rs_command next = {.type = RS_COMMAND_LIST, .value = page->cursor};
    if (page->type == RS_EVENT_LIST) {
        status_add_screens(reader->list, page);
    }
    for (uint32_t i = 0; page->type == RS_EVENT_ROOMS && i < page->count; i++) {
        next = (rs_command){.type = RS_COMMAND_ROOMS, .text = page->players[i].name};
        json_array_append_new(reader->list, json_string(next.text));
    }
    reader->heard_ns = rs_now();
    reader->has_list = page->cursor == 0;
    return reader->has_list || ask(self, reader, next);
}

static bool take_events(survey *self, visit *reader)
{
    rs_event event = {.size = sizeof event};
    while (!reader->failure && rs_client_next_event(reader->client, &event) == RS_OK) {
        if (event.type == RS_EVENT_LIST || event.type == RS_EVENT_ROOMS) {
            take_page(self, reader, &event);
        } else if (event.result == RS_ERR_UNSUPPORTED) {
            fail(self, reader, event.result, "the server is too old to list its rooms");
        } else if (event.type == RS_EVENT_REFUSED) {
            fail(self, reader, event.result, event.text);
        }
    }
    return !reader->failure;
}

static bool is_in_time(survey *self, visit *reader)
{
    return rs_now() - reader->heard_ns < ANSWER_WITHIN_NS ||
           fail(self, reader, RS_ERR_TIMEOUT, "no answer within 5 s; is the server running?");
}

static survey_step read_room(survey *self, visit *room, json_t **status)
{
    if (!take_events(self, room)) {
        return SURVEY_FAILED;
    }
    rs_reading reading = {.size = sizeof reading};
    rs_client_read(room->client, rs_now(), &reading);
    bool unsettled = reading.pending && reading.local_ns - room->heard_ns < SETTLE_WITHIN_NS;
    if (!room->has_list || reading.status != RS_STATUS_SYNCED || unsettled) {
        return is_in_time(self, room) ? SURVEY_WAITING : SURVEY_FAILED;
    }
    *status = json_event("status", reading.local_ns, status_json(&reading));
    json_object_set(*status, "screens", room->list);
    return SURVEY_STATUS;
}

/* Reads on in the list of names, and visits as many of those rooms as may be. */
static bool visit_named_rooms(survey *self)
{
    visit *names = &self->names;
    if (names->client && !names->has_list &&
        !(take_events(self, names) && is_in_time(self, names))) {
        return false;
    }
    while (self->begun < json_array_size(names->list) && self->begun < self->told + MOST_AT_ONCE) {
        const char *name = json_string_value(json_array_get(names->list, self->begun));
        if (!visit_begin(self, &self->rooms[self->begun++ % MOST_AT_ONCE], name, RS_COMMAND_LIST)) {
            return false;
        }
    }
    return true;
}

static survey_step advance(survey *self, json_t **status)
{
    bool lists = self->names.client != NULL;
    while (visit_named_rooms(self)) {
        if (self->told == self->begun) {
            return lists && !self->names.has_list ? SURVEY_WAITING : SURVEY_DONE;
        }
        visit *room = &self->rooms[self->told % MOST_AT_ONCE];
        survey_step step = read_room(self, room, status);
        bool closed_meanwhile = lists && room->failure == RS_ERR_ROOM;
        if (step == SURVEY_STATUS || closed_meanwhile) {
            visit_end(room);
            self->told++;
        }
        if (!closed_meanwhile) {
            return step;
        }
    }
    return SURVEY_FAILED;
}

survey_step survey_next(survey *self, json_t **status, problem *why)
{
    survey_step step = advance(self, status);
    if (step == SURVEY_FAILED) {
        *why = self->why;
    }
    return step;
}

rs_result survey_begin(const rs_client_config *config, bool all_rooms, survey **begun)
{
    survey *self = *begun = calloc(1, sizeof *self);
    if (!self) {
        return RS_ERR_MEMORY;
    }
    /* For a list of rooms, one exchange each is near enough, and far quicker. */
    self->config = (rs_client_config){.size = sizeof self->config,
                                      .server = config->server,
                                      .name = "status",
                                      .role = RS_ROLE_CONTROLLER,
                                      .sync = all_rooms ? RS_SYNC_SINGLE : RS_SYNC_BEST,
                                      .wake = config->wake,
                                      .user = config->user};
    visit *first = all_rooms ? &self->names : &self->rooms[self->begun++];
    visit_begin(self, first, config->room, all_rooms ? RS_COMMAND_ROOMS : RS_COMMAND_LIST);
    rs_result result = first->failure;
    if (result != RS_OK) {
        survey_end(self);
        *begun = NULL;
    }
    return result;
}

void survey_end(survey *self)
{
    if (!self) {
        return;
    }
    visit_end(&self->names);
    for (size_t i = 0; i < MOST_AT_ONCE; i++) {
        visit_end(&self->rooms[i]);
    }
    free(self);
}
