#include "client/view/players.h"

#include "client/view/phrase.h"

#include <string.h>

static bool is_readying(const rs_reading *reading)
{
    return reading->state == RS_STATE_WAITING && reading->start == RS_START_READY;
}

static bool is_before_start(const rs_reading *reading)
{
    return reading->state == RS_STATE_WAITING || reading->step < 0;
}

view_action players_action(const rs_reading *reading, const board *known)
{
    if (known->watching) {
        return ACTION_NONE;
    }
    if (is_readying(reading) && known->name[0]) {
        return reading->ready ? ACTION_UNREADY : ACTION_READY;
    }
    if (reading->buzzer && !reading->pressed && !reading->barred && reading->lockout_ns <= 0) {
        return ACTION_BUZZ;
    }
    /* A server of the first release does not say whether its match has a buzzer. */
    bool is_quiz = reading->has_buzzer || reading->buzzer || reading->pressed;
    return is_quiz && reading->state != RS_STATE_FINISHED ? ACTION_WAIT : ACTION_NONE;
}

player_hint players_hint(const rs_reading *reading, const board *known)
{
    view_action action = players_action(reading, known);
    player_hint hint = {.lit = action == ACTION_READY || action == ACTION_BUZZ};
    if (action == ACTION_READY) {
        SAY(hint.text, "%s when ready", known->touch ? "Tap" : "Press R");
    } else if (action == ACTION_UNREADY) {
        SAY(hint.text, "You are ready · %s to undo", known->touch ? "tap" : "U");
    } else if (action == ACTION_BUZZ) {
        SAY(hint.text, "Buzzer open%s", known->touch ? "" : " · press Space");
    } else if (reading->pressed) {
        SAY(hint.text, "Pressed");
    } else if (reading->lockout_ns > 0) {
        SAY(hint.text, "Too early · locked out for %u s",
            (unsigned)divide_up(reading->lockout_ns, RS_SECOND));
    } else if (reading->barred) {
        SAY(hint.text, "You have had your turn");
    } else if (reading->buzzer) {
        SAY(hint.text, "Buzzer open");
        hint.lit = true;
    }
    return hint;
}

static void name_row(view_row *row, const rs_player *player)
{
    SAY(row->name, "%s", player->name[0] ? player->name : "(no name)");
}

static int list_roster(view_row *rows, const rs_reading *reading, const board *known)
{
    const char *own_name = reading->name[0] ? reading->name : known->name;
    for (uint32_t i = 0; i < known->roster.count; i++) {
        const rs_player *player = &known->roster.players[i];
        name_row(&rows[i], player);
        rows[i].own = !known->watching && own_name[0] && strcmp(player->name, own_name) == 0;
        rows[i].lit = player->ready || !is_readying(reading);
        if (is_readying(reading)) {
            SAY(rows[i].detail, "%s", player->ready ? "ready" : "not ready");
        }
    }
    return (int)known->roster.count;
}

static void add_detail(view_row *row, const char *word)
{
    SAY(row->detail, "%s%s", row->detail[0] ? "  " : "", word);
}

static span_text gap_text(int64_t gap_ns)
{
    span_text gap = {""};
    bool tenths = gap_ns < RS_SECOND;
    int64_t unit_ns = tenths ? RS_MILLISECOND / 10 : RS_MILLISECOND;
    int64_t units = gap_ns > 0 ? (gap_ns + unit_ns / 2) / unit_ns : 0;
    SAY(gap.text, "+%s ms", phrase_decimal(units, tenths).text);
    return gap;
}

static int list_ranking(view_row *rows, const race_ranking *ranking)
{
    const listed_players *list = &ranking->list;
    uint32_t place = 1;
    for (uint32_t i = 0; i < list->count; i++) {
        const rs_player *player = &list->players[i];
        view_row *row = &rows[i];
        bool tied = player->tie || (i + 1 < list->count && list->players[i + 1].tie);
        place = player->tie ? place : i + 1;
        name_row(row, player);
        row->own = ranking->own == i + 1;
        row->lit = place == 1;
        SAY(row->place, "%s%u", tied ? "=" : "", place);
        if (ranking->late[i]) {
            add_detail(row, "late");
        }
        if (tied || i == 0) {
            add_detail(row, tied ? "tie" : "first");
        }
        if (i > 0) {
            add_detail(row, gap_text(player->server_ns - list->players[0].server_ns).text);
        }
    }
    return (int)list->count;
}

int players_list(char *heading, size_t size, view_row rows[RS_MAX_LISTED],
                 const rs_reading *reading, const board *known)
{
    const race_ranking *ranking = board_ranking(known, reading);
    uint32_t total = known->player_total;
    if (is_readying(reading)) {
        phrase_add(heading, size, "%u of %u ready", known->ready_total, total);
        if (total < reading->min_players) {
            phrase_add(heading, size, " · %u more needed", reading->min_players - total);
        }
        return list_roster(rows, reading, known);
    }
    if (reading->has_buzzer && is_before_start(reading)) {
        phrase_add(heading, size, "%u %s joined", total,
                   total == 1 ? "player has" : "players have");
        return list_roster(rows, reading, known);
    }
    if (ranking) {
        phrase_add(heading, size, "Buzzer · round %u", ranking->round);
        return list_ranking(rows, ranking);
    }
    return 0;
}
