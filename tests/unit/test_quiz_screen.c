/* What a player's screen shows of the buzzer. */
#include "client/view/view.h"
#include "tests/support/test.h"

#include <string.h>

TestSuite(quiz_screen, .timeout = TEST_TIMEOUT);

static const board SECOND_ADA = {.name = "Ada"};
static const rs_reading OPEN = {
    .status = RS_STATUS_SYNCED,
    .state = RS_STATE_RUNNING,
    .run = 1,
    .round = 2,
    .changes_ns = RS_NEVER,
    .has_buzzer = true,
    .buzzer = true,
    .name = "Ada (2)",
};
static const rs_event RANKING = {
    .type = RS_EVENT_RESULT,
    .run = 1,
    .round = 2,
    .count = 2,
    .players = {{.name = "Ada"}, {.name = "Ada (2)", .server_ns = MS(80)}},
    .own = 2,
    .late = {false, true},
};

static view look(board *known, rs_reading reading)
{
    view shown;
    board_follow(known, &reading, 0);
    view_make(&shown, &reading, known);
    return shown;
}

static void refuse_press(board *known, rs_result result)
{
    board_hear(known,
               &(rs_event){.type = RS_EVENT_COMMAND, .command = RS_COMMAND_BUZZ, .result = result});
}

Test(quiz_screen, two_of_one_name_each_mark_only_their_own_press)
{
    board known = SECOND_ADA;
    rs_reading reading = OPEN;
    reading.pressed = true;
    cr_expect_str_eq(look(&known, reading).hint, "Pressed");
    board_hear(&known, &RANKING);
    view shown = look(&known, reading);
    cr_expect(!shown.rows[0].own && shown.rows[1].own);
    cr_expect_str_eq(shown.name, "Ada (2)");
    cr_expect_str_eq(shown.hint, "Pressed");
}

Test(quiz_screen, a_late_press_is_marked_and_a_lost_one_is_told)
{
    board known = SECOND_ADA;
    board_hear(&known, &RANKING);
    cr_expect_str_eq(look(&known, OPEN).rows[1].detail, "late  +80.0 ms");
    refuse_press(&known, RS_ERR_LOST);
    rs_reading reading = OPEN;
    reading.buzzer = false;
    cr_expect(strstr(look(&known, reading).notice, "press was lost"));
}

Test(quiz_screen, a_lockout_counts_down_and_a_barred_player_is_not_asked)
{
    board known = SECOND_ADA;
    rs_reading reading = OPEN;
    reading.lockout_ns = MS(1200);
    refuse_press(&known, RS_ERR_LOCKED_OUT);
    view shown = look(&known, reading);
    cr_expect_str_eq(shown.hint, "Too early · locked out for 2 s");
    cr_expect(shown.action == ACTION_WAIT && !shown.hint_lit);
    cr_expect_eq(board_deadline(&known, &reading), MS(200));
    shown = look(&known, OPEN);
    cr_expect(shown.action == ACTION_BUZZ && !shown.notice[0]);
    reading = OPEN;
    reading.barred = true;
    cr_expect_str_eq(look(&known, reading).hint, "You have had your turn");
}

Test(quiz_screen, a_refusal_gives_way_to_the_new_state)
{
    rs_reading closed = OPEN;
    closed.buzzer = false;
    rs_reading paused = closed;
    paused.state = RS_STATE_PAUSED;
    const rs_reading *afterwards[] = {&OPEN, &paused};
    for (size_t i = 0; i < COUNT(afterwards); i++) {
        board known = SECOND_ADA;
        look(&known, closed);
        refuse_press(&known, RS_ERR_CLOSED);
        cr_expect(strstr(look(&known, closed).notice, "not open"));
        cr_expect_str_empty(look(&known, *afterwards[i]).notice);
    }
}

Test(quiz_screen, a_ranking_comes_back_with_its_race)
{
    board known = SECOND_ADA;
    board_hear(&known, &RANKING);
    const struct {
        uint64_t run;
        uint32_t round, opening;
    } OTHERS[] = {{2, 2, 0}, {1, 2, 1}, {1, 1, 0}, {1, 3, 0}};
    for (size_t i = 0; i < COUNT(OTHERS); i++) {
        rs_reading other = OPEN;
        other.run = OTHERS[i].run;
        other.round = OTHERS[i].round;
        other.opening = OTHERS[i].opening;
        cr_expect_eq(look(&known, other).row_count, 0, "row %zu", i);
        other.buzzer = false;
        cr_expect_eq(look(&known, other).row_count, 0, "row %zu", i);
        cr_expect_eq(look(&known, OPEN).row_count, 2, "row %zu", i);
    }
}

Test(quiz_screen, a_waiting_quiz_shows_who_has_joined)
{
    board known = SECOND_ADA;
    board_hear(&known, &(rs_event){.type = RS_EVENT_ROSTER,
                                   .player_total = 2,
                                   .count = 2,
                                   .players = {{.name = "Ada"}, {.name = "Ada (2)"}}});
    rs_reading reading = OPEN;
    cr_expect_eq(look(&known, reading).row_count, 0);
    reading.state = RS_STATE_WAITING;
    view shown = look(&known, reading);
    cr_expect_str_eq(shown.list_heading, "2 players have joined");
    cr_expect(!shown.rows[0].own && shown.rows[1].own);
    reading.has_buzzer = false;
    cr_expect_eq(look(&known, reading).row_count, 0);
}

Test(quiz_screen, a_touch_screen_names_no_key)
{
    board known = {.name = "Ada", .touch = true};
    cr_expect_str_eq(look(&known, OPEN).hint, "Buzzer open");
    rs_reading reading = OPEN;
    reading.state = RS_STATE_WAITING;
    reading.start = RS_START_READY;
    board_hear(&known, &(rs_event){.type = RS_EVENT_COMMAND, .command = RS_COMMAND_RESET});
    view shown = look(&known, reading);
    cr_expect_str_eq(shown.hint, "Tap when ready");
    cr_expect_str_eq(shown.notice, "Reset the match · Undo takes it back");
}
