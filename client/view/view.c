#include "client/view/view.h"

#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>

#define URGENT_NS  (5 * RS_SECOND)
#define FIGURES_NS (1500 * RS_MILLISECOND)

#define APPEND(field, ...) text_append(field, sizeof(field), __VA_ARGS__)
#define ESCAPE(field, raw) text_escape(field, sizeof(field), raw)

static int64_t divide_up(int64_t amount, int64_t unit)
{
    return (amount + unit - 1) / unit;
}

span_text view_span(int64_t span_ns)
{
    span_text span = {""};
    const char *sign = span_ns < 0 ? "−" : "";
    int64_t micros = divide_up(span_ns < 0 ? -span_ns : span_ns, RS_MICROSECOND);
    if (micros < 1000) {
        APPEND(span.text, "%s%" PRId64 " µs", sign, micros);
        return span;
    }
    bool in_seconds = micros > 999000;
    int64_t thousandths = in_seconds ? divide_up(micros, 1000) : micros;
    int decimals = thousandths <= 9990 ? 2 : thousandths <= 99900;
    int64_t last_place = decimals == 2 ? 10 : decimals == 1 ? 100 : 1000;
    APPEND(span.text, "%s%.*f %s", sign, decimals,
           (double)(divide_up(thousandths, last_place) * last_place) / 1000,
           in_seconds ? "s" : "ms");
    return span;
}

static void show_unsynced(view *self, const rs_reading *reading, const board *known)
{
    if (reading->status == RS_STATUS_SYNCING) {
        APPEND(self->heading, "Syncing the clock");
        APPEND(self->connection, "Syncing");
        APPEND(self->hint, "%" PRIu32 " of %" PRIu32, reading->samples, reading->samples_needed);
        if (reading->samples_needed > 0) {
            self->progress = (int)(VIEW_FULL * reading->samples / reading->samples_needed);
        }
        return;
    }
    bool refused = reading->status == RS_STATUS_REFUSED;
    APPEND(self->heading, "%s", refused ? "Refused by the server" : "Waiting for the server");
    APPEND(self->connection, "Not connected");
    ESCAPE(self->hint, known->server);
}

static view_tone running_tone(const rs_reading *reading)
{
    /* A short phase would otherwise be urgent for most of its length. */
    int64_t third_ns = divide_up(reading->length_ns / 3, RS_SECOND) * RS_SECOND;
    if (reading->step < 0) {
        return TONE_RUNNING;
    }
    if (reading->remaining_ns <= URGENT_NS && reading->remaining_ns <= third_ns) {
        return TONE_URGENT;
    }
    for (int i = 0; i < RS_MAX_WARNINGS; i++) {
        if (reading->remaining_ns <= reading->warn_ns[i]) {
            return TONE_WARNING;
        }
    }
    return TONE_RUNNING;
}

static void show_state(view *self, const rs_reading *reading)
{
    switch (reading->state) {
    case RS_STATE_RUNNING:
        self->tone = running_tone(reading);
        break;
    case RS_STATE_PAUSED:
        self->tone = TONE_PAUSED;
        APPEND(self->state, "Paused");
        break;
    case RS_STATE_HELD:
        self->tone = TONE_OVER;
        APPEND(self->state, "Time is up");
        break;
    case RS_STATE_OVERTIME:
        self->tone = TONE_OVER;
        APPEND(self->state, "Overtime");
        break;
    default:
        self->tone = TONE_IDLE;
        break;
    }
}

static void show_phase(view *self, const rs_reading *reading)
{
    if (reading->state == RS_STATE_WAITING) {
        bool for_players = reading->start == RS_START_READY;
        APPEND(self->heading, "Waiting for %s", for_players ? "players" : "the start");
        return;
    }
    if (reading->step >= 0 && !reading->once && reading->state != RS_STATE_FINISHED &&
        reading->rounds != 1) {
        APPEND(self->round, "Round %" PRIu32, reading->round);
        if (reading->rounds > 0) {
            APPEND(self->round, " of %" PRIu32, reading->rounds);
        }
    }
    if (self->round[0] && strcasecmp(reading->label, "round") == 0) {
        APPEND(self->heading, "%s", self->round);
        memset(self->round, 0, sizeof self->round);
    } else {
        ESCAPE(self->heading, reading->label);
    }
}

/* The bar moves with the digits, so that there is one frame a second to draw. */
static void show_countdown(view *self, const rs_reading *reading)
{
    APPEND(self->digits, "%s", reading->display);
    int64_t length_s = divide_up(reading->length_ns, RS_SECOND);
    int64_t left_s = divide_up(reading->remaining_ns, RS_SECOND);
    if (left_s > 0 && length_s > 0) {
        self->progress =
            left_s < length_s ? (int)divide_up(VIEW_FULL * left_s, length_s) : VIEW_FULL;
    }
    int at_top = length_s >= 3600 ? snprintf(NULL, 0, "%" PRId64 ":00:00", length_s / 3600)
                                  : snprintf(NULL, 0, "%" PRId64 ":00", length_s / 60);
    int now = (int)strlen(self->digits);
    self->widest = at_top > now && reading->step >= 0 ? at_top : now;
}

static bool is_readying(const rs_reading *reading)
{
    return reading->state == RS_STATE_WAITING && reading->start == RS_START_READY;
}

static bool is_own(const rs_player *player, const board *known)
{
    return known->name[0] && strcmp(player->name, known->name) == 0;
}

static bool is_ranked(const board *known)
{
    for (uint32_t i = 0; i < known->ranking.count; i++) {
        if (is_own(&known->ranking.players[i], known)) {
            return true;
        }
    }
    return false;
}

static void show_hint(view *self, const rs_reading *reading, const board *known)
{
    if (is_readying(reading) && !known->watching && known->name[0]) {
        APPEND(self->hint, "%s",
               reading->ready ? "You are ready · U to undo" : "Press R when ready");
        self->hint_lit = !reading->ready;
    } else if (reading->pressed && !is_ranked(known)) {
        APPEND(self->hint, "Pressed");
    } else if (reading->buzzer && !reading->pressed) {
        APPEND(self->hint, "Buzzer open%s", known->watching ? "" : " · press Space");
        self->hint_lit = true;
    }
}

static view_row *add_row(view *self, const rs_player *player, const board *known)
{
    view_row *row = &self->rows[self->row_count++];
    ESCAPE(row->name, player->name[0] ? player->name : "(no name)");
    row->own = is_own(player, known);
    return row;
}

static void show_roster(view *self, const rs_reading *reading, const board *known)
{
    APPEND(self->list_heading, "%" PRIu32 " of %" PRIu32 " ready", known->ready_total,
           known->player_total);
    if (known->player_total < reading->min_players) {
        APPEND(self->list_heading, " · %" PRIu32 " more needed",
               reading->min_players - known->player_total);
    }
    for (uint32_t i = 0; i < known->roster.count; i++) {
        const rs_player *player = &known->roster.players[i];
        view_row *row = add_row(self, player, known);
        APPEND(row->detail, "%s", player->ready ? "ready" : "not ready");
        row->lit = player->ready;
    }
}

static void show_ranking(view *self, const board *known)
{
    const player_list *list = &known->ranking;
    APPEND(self->list_heading, "Buzzer · round %" PRIu32, known->ranked_round);
    uint32_t place = 1;
    for (uint32_t i = 0; i < list->count; i++) {
        const rs_player *player = &list->players[i];
        bool tied = player->tie || (i + 1 < list->count && list->players[i + 1].tie);
        place = player->tie ? place : i + 1;
        view_row *row = add_row(self, player, known);
        row->lit = place == 1;
        APPEND(row->place, "%s%" PRIu32, tied ? "=" : "", place);
        APPEND(row->detail, "%s", !tied ? "" : i > 0 ? "tie  " : "tie");
        if (i > 0) {
            int64_t gap_ns = player->server_ns - list->players[0].server_ns;
            APPEND(row->detail, "%+.*f ms", gap_ns < RS_SECOND, (double)gap_ns / RS_MILLISECOND);
        } else if (!tied) {
            APPEND(row->detail, "first");
        }
    }
}

static void show_connection(view *self, const rs_reading *reading, const board *known)
{
    if (reading->status == RS_STATUS_HOLDOVER) {
        APPEND(self->connection, "Holdover");
        APPEND(self->figures, "±%s · the server is silent", view_span(reading->bound_ns).text);
        return;
    }
    APPEND(self->connection, "Synced");
    APPEND(self->figures, "±%s · round trip %s", view_span(reading->bound_ns).text,
           view_span(reading->rtt_ns).text);
    if (known->screens > 0) {
        APPEND(self->figures, " · %" PRIu32 " screen%s", known->screens,
               known->screens == 1 ? "" : "s");
    }
}

void view_make(view *self, const rs_reading *reading, const board *known)
{
    memset(self, 0, sizeof *self);
    self->status = reading->status;
    ESCAPE(self->name, known->name);
    ESCAPE(self->notice, known->notice);
    if (reading->status != RS_STATUS_SYNCED && reading->status != RS_STATUS_HOLDOVER) {
        show_unsynced(self, reading, known);
        return;
    }
    ESCAPE(self->title, reading->title);
    ESCAPE(self->message, known->message);
    show_state(self, reading);
    show_phase(self, reading);
    show_countdown(self, reading);
    show_hint(self, reading, known);
    show_connection(self, reading, known);
    if (is_readying(reading)) {
        show_roster(self, reading, known);
    } else if (known->ranking.count > 0) {
        show_ranking(self, known);
    }
}

bool view_is_news(const view *next, const view *shown, int64_t shown_for_ns)
{
    /* Bytes can be compared, since view_make zeroes the padding too. */
    size_t compared = shown_for_ns < FIGURES_NS ? offsetof(view, figures) : sizeof(view);
    return memcmp(next, shown, compared) != 0;
}
