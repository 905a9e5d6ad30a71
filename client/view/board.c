#include "client/view/board.h"

#include "shared/cli/command_name.h"
#include "shared/cli/text.h"
#include "shared/nanos.h"

#include <string.h>

#define NOTICE_NS (4 * RS_SECOND)

static void copy_players(player_list *list, const rs_event *event)
{
    list->count = event->count;
    memcpy(list->players, event->players, sizeof list->players);
}

void board_hear(board *self, const rs_event *event)
{
    switch (event->type) {
    case RS_EVENT_MESSAGE:
        memcpy(self->message, event->text, sizeof self->message);
        break;
    case RS_EVENT_ROSTER:
        self->screens = event->screens;
        self->player_total = event->player_total;
        self->ready_total = event->ready_total;
        copy_players(&self->roster, event);
        break;
    case RS_EVENT_RESULT:
        self->ranked_run = event->run;
        self->ranked_round = event->round;
        copy_players(&self->ranking, event);
        break;
    case RS_EVENT_COMMAND:
        if (event->result != RS_OK) {
            board_notify(self, event->local_ns, "Refused (%s): %s", command_name(event->command),
                         board_reason(event));
        }
        break;
    default:
        break;
    }
}

void board_follow(board *self, const rs_reading *reading)
{
    if (reading->local_ns >= self->notice_until_ns) {
        self->notice[0] = '\0';
    }
    if (reading->status != RS_STATUS_SYNCED && reading->status != RS_STATUS_HOLDOVER) {
        return;
    }
    bool was_reset = self->run != 0 && reading->run != self->run;
    bool next_race = (reading->buzzer || reading->pressed) && reading->round > self->ranked_round;
    /* After an outage, a new run's ranking can be heard before the reading shows that run. */
    if (self->ranked_run == reading->run ? next_race : was_reset) {
        self->ranking.count = 0;
    }
    self->run = reading->run;
}

void board_notify(board *self, int64_t now_ns, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    self->notice[0] = '\0';
    text_append_list(self->notice, sizeof self->notice, format, values);
    va_end(values);
    self->notice_until_ns = now_ns + NOTICE_NS;
}

int64_t board_deadline(const board *self, const rs_reading *reading)
{
    int64_t changes_ns = reading->changes_ns > 0 ? reading->changes_ns : RS_NEVER;
    return self->notice[0] ? min_i64(self->notice_until_ns, changes_ns) : changes_ns;
}

const char *board_reason(const rs_event *event)
{
    return event->text[0] ? event->text : rs_strerror(event->result);
}
