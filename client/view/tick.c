#include "client/view/tick.h"

#include "shared/names.h"
#include "shared/text/micros.h"

tick_fields tick_of(const rs_reading *reading)
{
    bool holdover = reading->status == RS_STATUS_HOLDOVER;
    return (tick_fields){{
        {"local_us", FIELD_NUMBER, .number = json_us(reading->local_ns)},
        {"server_us", FIELD_NUMBER, .number = json_us(reading->server_ns)},
        {"bound_us", FIELD_NUMBER, .number = json_bound_us(reading->bound_ns)},
        {"status", FIELD_TEXT, .text = holdover ? "holdover" : "synced"},
        {"phase", FIELD_TEXT, .text = reading->phase},
        {"round", FIELD_NUMBER, .number = reading->round},
        {"remaining_us", FIELD_NUMBER, .number = json_us_up(reading->remaining_ns)},
        {"paused", FIELD_FLAG, .number = reading->state == RS_STATE_PAUSED},
        {"display", FIELD_TEXT, .text = reading->display},
        {"state", FIELD_TEXT, .text = state_name(reading->state)},
        {"title", FIELD_TEXT, .text = reading->full_title},
        {"rounds", FIELD_NUMBER, .number = reading->rounds},
        {"label", FIELD_TEXT, .text = reading->full_label},
        {"next", FIELD_TEXT, .text = reading->next_label[0] ? reading->next_label : NULL},
        {"phase_number", FIELD_NUMBER, .number = reading->phase_number},
        {"step", FIELD_NUMBER, .number = reading->step},
        {"timeout_us", FIELD_NUMBER, .number = json_us_up(reading->timeout_ns)},
    }};
}
