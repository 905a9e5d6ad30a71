#include "client/view/board.h"

#include "shared/nanos.h"
#include "shared/utf8.h"

#include <string.h>

#define STEADY_NS RS_SECOND /* more than two clocks differ from one reading to the next */

static void copy_players(listed_players *list, const rs_event *event)
{
    list->count = event->count;
    memcpy(list->players, event->players, sizeof list->players);
}

static void hear_ranking(race_ranking *ranking, const rs_event *event)
{
    *ranking = (race_ranking){
        .run = event->run, .round = event->round, .opening = event->opening, .own = event->own};
    copy_players(&ranking->list, event);
    memcpy(ranking->late, event->late, sizeof ranking->late);
}

static void hear_message(board *self, const rs_event *event)
{
    if (self->message[0] && strcmp(self->message, event->text) != 0) {
        memcpy(self->last_message, self->message, sizeof self->message);
    }
    memcpy(self->message, event->text, sizeof self->message);
}

void board_hear(board *self, const rs_event *event)
{
    switch (event->type) {
    case RS_EVENT_SYNCED:
        self->has_synced = true;
        break;
    case RS_EVENT_MESSAGE:
        hear_message(self, event);
        break;
    case RS_EVENT_ROSTER:
        self->screens = event->screens;
        self->player_total = event->player_total;
        self->ready_total = event->ready_total;
        copy_players(&self->roster, event);
        break;
    case RS_EVENT_RESULT:
        hear_ranking(&self->ranking, event);
        break;
    case RS_EVENT_COMMAND:
        notice_outcome(&self->notice, event, self->touch);
        break;
    case RS_EVENT_REFUSED:
        self->closed = self->has_synced && event->result == RS_ERR_ROOM;
        utf8_copy(self->refusal, sizeof self->refusal, event_reason(event));
        break;
    default:
        break;
    }
}

static bool is_of_this_opening(const race_ranking *ranking, const rs_reading *reading)
{
    return ranking->run == reading->run && ranking->opening == reading->opening;
}

/* The end is worked out afresh from two clocks each time, and wobbles. Held still, it cannot
 * flicker between two minutes. */
static void follow_end(board *self, const rs_reading *reading, int64_t wall_ns)
{
    bool counting = reading->state == RS_STATE_RUNNING || reading->timeout_ns > 0;
    int64_t ends_ns =
        counting && wall_ns > 0 ? wall_ns + reading->timeout_ns + reading->remaining_ns : 0;
    if (ends_ns > self->ends_wall_ns + STEADY_NS || ends_ns < self->ends_wall_ns - STEADY_NS) {
        self->ends_wall_ns = ends_ns;
    }
}

void board_follow(board *self, const rs_reading *reading, int64_t wall_ns)
{
    notice_follow(&self->notice, reading);
    if (!reading_has_time(reading)) {
        return;
    }
    follow_end(self, reading, wall_ns);
    race_ranking *ranking = &self->ranking;
    if (is_of_this_opening(ranking, reading)) {
        bool racing = reading->buzzer || reading->pressed;
        ranking->superseded = reading->round > ranking->round && (ranking->superseded || racing);
    }
}

/* One that does not belong is kept all the same, since an undo can bring its race back. */
const race_ranking *board_ranking(const board *self, const rs_reading *reading)
{
    const race_ranking *ranking = &self->ranking;
    bool belongs = is_of_this_opening(ranking, reading) && reading->round >= ranking->round &&
                   !ranking->superseded;
    return belongs && ranking->list.count > 0 ? ranking : NULL;
}

void board_notify(board *self, int64_t now_ns, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    notice_post(&self->notice, now_ns, format, values);
    va_end(values);
}

int64_t board_deadline(const board *self, const rs_reading *reading)
{
    int64_t changes_ns =
        min_i64(reading_next_change(reading), reading_next_second(reading, reading->lockout_ns));
    return self->notice.text[0] ? min_i64(self->notice.until_ns, changes_ns) : changes_ns;
}
