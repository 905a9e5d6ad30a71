/* The page's part: readings from its copy of the Worker's memory, as objects. */
#include "client/view/tick.h"
#include "client/view/view.h"
#include "client/web/host.h"
#include "client/web/screen.h"
#include "shared/names.h"
#include "shared/nanos.h"

static const char *const STATUSES[] = {
    [RS_STATUS_CONNECTING] = "connecting", [RS_STATUS_SYNCING] = "syncing",
    [RS_STATUS_SYNCED] = "synced",         [RS_STATUS_HOLDOVER] = "holdover",
    [RS_STATUS_REFUSED] = "refused",
};
static const char *const TONES[TONE_KINDS] = {
    [TONE_IDLE] = "idle",     [TONE_RUNNING] = "running", [TONE_WARNING] = "warning",
    [TONE_URGENT] = "urgent", [TONE_PAUSED] = "paused",   [TONE_OVER] = "over",
};
static const char *const ACTIONS[] = {
    [ACTION_NONE] = "none", [ACTION_READY] = "ready", [ACTION_UNREADY] = "unready",
    [ACTION_WAIT] = "wait", [ACTION_BUZZ] = "buzz",
};

#define PUT(kind, from, field) put_##kind(#field, (from)->field)

static rs_reading reading;

/* `doubt_ms` is how far the page may be off in its idea of the Worker's clock. */
static void take_reading(double stamp_ms, double doubt_ms)
{
    reading = screen_read(local_clock_at(&screen.clock, stamp_ms));
    reading.bound_ns += from_ms(fmin(doubt_ms, to_ms(RS_HOUR)));
}

size_t EXPORT(show_reading_size)(void)
{
    return sizeof reading;
}

/* This and show_view return the reading that they used. */
const rs_reading *EXPORT(show_tick)(double stamp_ms, double doubt_ms)
{
    take_reading(stamp_ms, doubt_ms);
    tick_fields now = tick_of(&reading);
    begin_object();
    for (const tick_field *field = now.fields; field < now.fields + TICK_FIELDS; field++) {
        if (field->kind == FIELD_TEXT) {
            put_text(field->name, field->text);
        } else if (field->kind == FIELD_FLAG) {
            put_flag(field->name, field->number);
        } else {
            put_number(field->name, (double)field->number);
        }
    }
    put_text("status", STATUSES[reading.status]); /* a page can be read without a time */
    end(NULL);
    return &reading;
}

static void put_colours(const view_palette *colours)
{
    begin_object();
    PUT(number, colours, ground);
    PUT(number, colours, panel);
    PUT(number, colours, text);
    PUT(number, colours, quiet);
    PUT(number, colours, digits);
    PUT(number, colours, accent);
    PUT(number, colours, alert);
    end("colours");
}

static void put_rows(const view *shown)
{
    begin_list();
    for (const view_row *row = shown->rows; row < shown->rows + shown->row_count; row++) {
        begin_object();
        PUT(text, row, place);
        PUT(text, row, name);
        PUT(text, row, detail);
        PUT(flag, row, lit);
        PUT(flag, row, own);
        end(NULL);
    }
    end("rows");
}

static void put_view(const view *shown)
{
    put_text("status", STATUSES[shown->status]);
    put_text("tone", TONES[shown->tone]);
    put_text("action", ACTIONS[shown->action]);
    put_number("progress", (double)shown->progress / VIEW_FULL);
    PUT(text, shown, title);
    PUT(text, shown, heading);
    PUT(text, shown, round);
    PUT(text, shown, digits);
    PUT(number, shown, widest);
    PUT(text, shown, state);
    PUT(text, shown, next);
    PUT(text, shown, ends);
    PUT(text, shown, hint);
    PUT(flag, shown, hint_lit);
    PUT(text, shown, message);
    PUT(text, shown, notice);
    PUT(text, shown, list_heading);
    PUT(text, shown, winner);
    PUT(text, shown, brief);
    PUT(text, shown, name);
    PUT(text, shown, connection);
    PUT(text, shown, figures);
    put_colours(&shown->colours);
    put_rows(shown);
}

const rs_reading *EXPORT(show_view)(double stamp_ms, double doubt_ms, int zone_minutes, bool clean)
{
    take_reading(stamp_ms, doubt_ms);
    screen.known.clean = clean;
    screen.known.woken = screen.clock.doubted_ns > 0;
    board_follow(&screen.known, &reading, from_ms(wall_ms()) + zone_minutes * RS_MINUTE);
    view shown;
    view_make(&shown, &reading, &screen.known);

    begin_object();
    put_view(&shown);
    put_text("room", reading.room);
    put_text("undo", reading.undo ? command_name(reading.undo) : "");
    PUT(flag, &reading, has_buzzer);
    put_flag("finished", reading.state == RS_STATE_FINISHED);
    int64_t lasts_ns = board_deadline(&screen.known, &reading) - reading.local_ns;
    put_number("lasts_ms", to_ms(min_i64(lasts_ns, RS_SECOND))); /* the bound grows meanwhile */
    end(NULL);
    return &reading;
}
