#include "shared/cli/status.h"

#include "shared/cli/json_event.h"

json_t *status_json(const rs_reading *reading)
{
    return json_pack("{ss ss ss sI ss sI sI ss sb sI sI ss sI so*}", "room", reading->room, "title",
                     reading->full_title, "phase", reading->phase, "phase_number",
                     (json_int_t)reading->phase_number, "label", reading->full_label, "round",
                     (json_int_t)reading->round, "rounds", (json_int_t)reading->rounds, "state",
                     state_name(reading->state), "paused", reading->state == RS_STATE_PAUSED,
                     "remaining_us", json_us_up(reading->remaining_ns), "timeout_us",
                     json_us_up(reading->timeout_ns), "display", reading->display, "server_us",
                     json_us(reading->server_ns), "doubt_us",
                     reading->doubt_ns ? json_integer(json_us(reading->doubt_ns)) : NULL);
}

static json_t *span_or_null(int64_t span_ns)
{
    return span_ns < 0 ? json_null() : json_integer(json_us_up(span_ns));
}

void status_add_screens(json_t *screens, const rs_event *page)
{
    for (uint32_t i = 0; i < page->count; i++) {
        const rs_player *screen = &page->players[i];
        json_array_append_new(screens,
                              json_pack("{ss so so sb}", "name", screen->name, "rtt_us",
                                        span_or_null(screen->rtt_ns), "bound_us",
                                        span_or_null(screen->bound_ns), "ready", screen->ready));
    }
}
