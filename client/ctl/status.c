#include "client/ctl/status.h"

#include "shared/cli/duration.h"
#include "shared/cli/json_event.h"
#include "shared/cli/survey.h"
#include "shared/cli/text.h"

#include <inttypes.h>
#include <stdio.h>

#define NAME_COLUMNS 24

static const char *text_of(const json_t *object, const char *field)
{
    return json_string_value(json_object_get(object, field));
}

static unsigned number_of(const json_t *object, const char *field)
{
    return (unsigned)json_integer_value(json_object_get(object, field));
}

static void print_countdown(const json_t *status)
{
    char raw[RS_NAME_SIZE + 2 * RS_TITLE_SIZE + 256] = "";
    char line[TEXT_ESCAPED_SIZE(sizeof raw)];
    const char *title = text_of(status, "title");
    text_append(raw, sizeof raw, "[%s] %s%sround %u", text_of(status, "room"), title,
                title[0] ? ", " : "", number_of(status, "round"));
    if (number_of(status, "rounds") > 0) {
        text_append(raw, sizeof raw, " of %u", number_of(status, "rounds"));
    }
    text_append(raw, sizeof raw, ": %s %s (%s)", text_of(status, "label"),
                text_of(status, "display"), text_of(status, "state"));
    json_int_t timeout_us = json_integer_value(json_object_get(status, "timeout_us"));
    if (timeout_us > 0) {
        text_append(raw, sizeof raw, ", resumes in %s",
                    duration_format((timeout_us + 999999) / 1000000 * RS_SECOND).text);
    }
    json_int_t doubt_s = json_integer_value(json_object_get(status, "doubt_us")) / 1000000;
    if (doubt_s != 0) {
        text_append(raw, sizeof raw, ", which may be wrong: the server's clock was set %s by %s",
                    doubt_s > 0 ? "forward" : "back",
                    duration_in_words(imaxabs(doubt_s) * RS_SECOND).text);
    }
    fputs(text_escape(line, sizeof line, raw), stdout);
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
    text_escape(name, sizeof name, text_of(screen, "name"));
    size_t columns = text_columns(name);
    printf("%s%*s", name, columns < NAME_COLUMNS ? (int)(NAME_COLUMNS - columns) : 0, "");
    print_span(json_object_get(screen, "rtt_us"));
    print_span(json_object_get(screen, "bound_us"));
    puts(json_is_true(json_object_get(screen, "ready")) ? "  ready" : "");
}

static void print_screens(const json_t *screens)
{
    size_t count = json_array_size(screens);
    if (count == 0) {
        puts("\nNo screens are connected.");
        return;
    }
    printf("\n%-*s %13s %13s\n", NAME_COLUMNS, "screen", "round trip", "bound");
    for (size_t i = 0; i < count; i++) {
        print_screen(json_array_get(screens, i));
    }
}

static void print_status(const ctl_options *options, json_t *status)
{
    if (options->json) {
        json_print(status);
        return;
    }
    const json_t *screens = json_object_get(status, "screens");
    size_t count = json_array_size(screens);
    print_countdown(status);
    if (options->task == TASK_ROOMS) {
        printf(", %zu screen%s\n", count, count == 1 ? "" : "s");
    } else {
        print_screens(screens);
    }
    json_decref(status);
}

bool status_show(call *self)
{
    const ctl_options *options = self->options;
    rs_client_config config = call_config(self);
    survey *asking = NULL;
    bool all_rooms = options->task == TASK_ROOMS || options->command.all_rooms;
    if (!call_check(self, survey_begin(&config, all_rooms, &asking))) {
        return false;
    }
    survey_step step = SURVEY_WAITING;
    do {
        json_t *status = NULL;
        step = survey_next(asking, &status, &self->why);
        if (step == SURVEY_STATUS) {
            print_status(options, status);
        }
    } while (step != SURVEY_DONE && step != SURVEY_FAILED &&
             call_wait(self, step == SURVEY_WAITING ? rs_now() + SURVEY_PATIENCE_NS : 0));
    survey_end(asking);
    return step == SURVEY_DONE;
}
