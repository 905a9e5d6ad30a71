#include "client/ctl/status.h"

#include "shared/cli/json_event.h"
#include "shared/cli/text.h"

#include <stdio.h>

#define NAME_COLUMNS 24

static json_t *span_or_null(int64_t span_ns)
{
    return span_ns < 0 ? json_null() : json_integer(json_us_up(span_ns));
}

void status_collect(json_t *screens, const rs_event *page)
{
    for (uint32_t i = 0; i < page->count; i++) {
        const rs_player *screen = &page->players[i];
        json_array_append_new(screens,
                              json_pack("{ss so so sb}", "name", screen->name, "rtt_us",
                                        span_or_null(screen->rtt_ns), "bound_us",
                                        span_or_null(screen->bound_ns), "ready", screen->ready));
    }
}

json_t *status_json(const rs_reading *reading, json_t *screens)
{
    json_t *fields = json_pack(
        "{ss ss ss sI sI ss sb sI ss sI sO}", "room", reading->room, "title", reading->title,
        "phase", reading->phase, "round", (json_int_t)reading->round, "rounds",
        (json_int_t)reading->rounds, "state", json_state_name(reading->state), "paused",
        reading->state == RS_STATE_PAUSED, "remaining_us", json_us_up(reading->remaining_ns),
        "display", reading->display, "server_us", json_us(reading->server_ns), "screens", screens);
    return json_event("status", reading->local_ns, fields);
}

static void print_countdown(const rs_reading *reading)
{
    char raw[RS_NAME_SIZE + 2 * RS_LABEL_SIZE + 128] = "";
    char line[TEXT_ESCAPED_SIZE(sizeof raw)];
    text_append(raw, sizeof raw, "[%s] %s%sround %u", reading->room, reading->title,
                reading->title[0] ? ", " : "", reading->round);
    if (reading->rounds > 0) {
        text_append(raw, sizeof raw, " of %u", reading->rounds);
    }
    text_append(raw, sizeof raw, ": %s %s (%s)", reading->label, reading->display,
                json_state_name(reading->state));
    puts(text_escape(line, sizeof line, raw));
}

static void print_span(const json_t *span_us)
{
    if (json_is_null(span_us)) {
        printf(" %13s", "-");
    } else {
        printf(" %10.2f ms", json_number_value(span_us) / 1000);
    }
}

static void print_screen(const json_t *screen)
{
    char name[TEXT_ESCAPED_SIZE(RS_NAME_SIZE)];
    text_escape(name, sizeof name, json_string_value(json_object_get(screen, "name")));
    size_t columns = text_columns(name);
    printf("%s%*s", name, columns < NAME_COLUMNS ? (int)(NAME_COLUMNS - columns) : 0, "");
    print_span(json_object_get(screen, "rtt_us"));
    print_span(json_object_get(screen, "bound_us"));
    puts(json_is_true(json_object_get(screen, "ready")) ? "  ready" : "");
}

void status_print(const rs_reading *reading, const json_t *screens)
{
    print_countdown(reading);
    size_t count = json_array_size(screens);
    if (count == 0) {
        puts("No screens are connected.");
        return;
    }
    printf("%-*s %13s %13s\n", NAME_COLUMNS, "screen", "round trip", "bound");
    for (size_t i = 0; i < count; i++) {
        print_screen(json_array_get(screens, i));
    }
}
