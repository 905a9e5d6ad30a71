#include "client/web/requests.h"

#include "client/view/phrase.h"
#include "client/web/host.h"
#include "client/web/screen.h"
#include "shared/command.h"
#include "shared/names.h"

#include <string.h>

#define MAX_WAITING 64 /* more than a replica holds */

/* A replica answers an operator's commands in the order in which they were given. */
static uint32_t waiting[MAX_WAITING];
static uint32_t given, answered;

static uint32_t screens_ticket, rooms_ticket;

static void begin_answer(uint32_t ticket, const rs_event *event)
{
    bool accepted = event->result == RS_OK;
    begin_object();
    put_text("type", "answer");
    put_number("ticket", ticket);
    begin_object();
    put_flag("accepted", accepted);
    put_text("failure", accepted ? NULL : event_failure(event));
    put_text("reason", accepted ? NULL : event_reason(event));
}

static void end_answer(void)
{
    end("answer");
    end(NULL);
}

static void answer(uint32_t ticket, const rs_event *event)
{
    begin_answer(ticket, event);
    put_text("note", event->note);
    end_answer();
}

static void give(uint32_t ticket, rs_command command)
{
    command.size = sizeof command;
    rs_event outcome = {.type = RS_EVENT_COMMAND,
                        .local_ns = local_clock_now(&screen.clock),
                        .command = command.type};
    outcome.result = rs_replica_command(screen.replica, &command, outcome.local_ns);
    if (outcome.result != RS_OK) {
        board_hear(&screen.known, &outcome);
        answer(ticket, &outcome);
    } else if (command_is_operators(command.type)) {
        waiting[given++ % MAX_WAITING] = ticket;
    } else if (command.type == RS_COMMAND_LIST) {
        screens_ticket = ticket;
    } else if (command.type == RS_COMMAND_ROOMS) {
        rooms_ticket = ticket;
    } else {
        answer(ticket, &outcome);
    }
}

/* Gives the page one part of a list, and asks for the next. */
static void answer_part(uint32_t ticket, const rs_event *event, rs_command next)
{
    begin_answer(ticket, event);
    put_flag("more", event->cursor != 0);
    begin_list();
    for (const rs_player *row = event->players; row < event->players + event->count; row++) {
        begin_object();
        put_text("name", row->name);
        put_text("bound", row->bound_ns < 0 ? NULL : view_span(row->bound_ns).text);
        put_text("rtt", row->rtt_ns < 0 ? NULL : view_span(row->rtt_ns).text);
        put_flag("ready", row->ready);
        end(NULL);
    }
    end("rows");
    end_answer();
    if (event->cursor != 0) {
        give(ticket, next);
    }
}

void requests_hear(const rs_event *event)
{
    if (event->type == RS_EVENT_COMMAND && command_is_operators(event->command) &&
        answered != given) {
        answer(waiting[answered++ % MAX_WAITING], event);
    } else if (event->type == RS_EVENT_LIST) {
        answer_part(screens_ticket, event,
                    (rs_command){.type = RS_COMMAND_LIST, .value = event->cursor});
    } else if (event->type == RS_EVENT_ROOMS) {
        const char *last = event->count > 0 ? event->players[event->count - 1].name : "";
        answer_part(rooms_ticket, event, (rs_command){.type = RS_COMMAND_ROOMS, .text = last});
    }
}

void requests_forget(void)
{
    answered = given;
}

/* RS_COMMAND_NONE, which a replica refuses, if there is no such command. */
static rs_command_type type_named(const char *name, bool has_value)
{
    for (rs_command_type type = RS_COMMAND_START; type <= RS_COMMAND_RELOAD; type++) {
        if (strcmp(name, command_name(type)) == 0) {
            return type == RS_COMMAND_PAUSE && has_value ? RS_COMMAND_TIMEOUT : type;
        }
    }
    return RS_COMMAND_NONE;
}

void EXPORT(request_command)(uint32_t ticket, const char *name, double value, const char *text,
                             bool all_rooms, const rs_reading *seen)
{
    bool in_range = fabs(value) <= (double)RS_MAX_LENGTH; /* which NaN is not */
    give(ticket, (rs_command){.type = type_named(name, value != 0),
                              .value = in_range ? (int64_t)rint(value) : INT64_MAX,
                              .text = text,
                              .seen = all_rooms ? NULL : seen,
                              .all_rooms = all_rooms});
}

void EXPORT(request_buzz)(uint32_t ticket, double stamp_ms)
{
    int64_t pressed_ns = local_clock_at(&screen.clock, stamp_ms);
    give(ticket, (rs_command){.type = RS_COMMAND_BUZZ, .value = pressed_ns});
}
