/* The real window's keys, pressed on real keyboard layouts. */
#include "client/view/palette.h"
#include "tests/support/stage.h"

#include <stdlib.h>

TestSuite(window_keys, .timeout = TEST_TIMEOUT);

#define MATCH "[match]\nstart = operator\n[phase round]\nlength = 10m\n"

/* Keys are given as X's codes, which say where a key is and not what it types. */
#define SHIFT "50+"
#define ALTGR "108+"

typedef struct {
    const char *name;
    const char *help, *plus, *minus, *greater, *less;
    const char *start, *pause, *quit;
} layout;

static void press(stage *self, const char *key)
{
    stage_run(self, WORDS("xdotool", "key", key));
}

static json_t *expect_command(stage *self, const char *name)
{
    json_t *command = process_event(self->server.process, "command");
    cr_assert_str_eq(event_text(command, "command"), name);
    return command;
}

static void expect_added(stage *self, const char *key, int64_t seconds)
{
    press(self, key);
    cr_expect_eq(event_number(expect_command(self, "add"), "value_us"), seconds * 1000000, "%s",
                 key);
}

static void try_layout(layout keys)
{
    stage self = stage_open(MATCH);
    stage_run(&self, WORDS("setxkbmap", keys.name));
    stage_show(&self, "--operator");
    press(&self, keys.start);
    expect_command(&self, "start");
    process_event_with(self.witness, "tick", "state", "running");
    press(&self, keys.pause);
    expect_command(&self, "pause");

    uint32_t ground = palette_for(TONE_PAUSED, 0).ground;
    stage_await_ground(&self, ground, true);
    press(&self, keys.help);
    stage_await_ground(&self, ground, false);
    press(&self, keys.help);
    stage_await_ground(&self, ground, true);

    expect_added(&self, keys.plus, 60);
    expect_added(&self, keys.minus, -60);
    expect_added(&self, keys.greater, 10);
    expect_added(&self, keys.less, -10);
    press(&self, keys.quit);
    cr_expect_eq(process_status(self.window), 0);
    stage_close(&self);
}

Test(window_keys, follow_a_french_layout)
{
    try_layout((layout){"fr", SHIFT "58", SHIFT "21", "15", SHIFT "94", "94", "39", "33", "38"});
}

Test(window_keys, follow_a_czech_layout)
{
    try_layout((layout){"cz", SHIFT "59", "10", "61", ALTGR "60", ALTGR "59", "39", "33", "24"});
}

Test(window_keys, follow_a_german_layout)
{
    try_layout((layout){"de", SHIFT "20", "35", "61", SHIFT "94", "94", "39", "33", "24"});
}

Test(window_keys, follow_a_swedish_layout)
{
    try_layout((layout){"se", SHIFT "20", "20", "61", SHIFT "94", "94", "39", "33", "24"});
}

/* It has no < or >, for which the comma and the full stop also stand. */
Test(window_keys, follow_a_russian_layout)
{
    try_layout(
        (layout){"ru", SHIFT "16", SHIFT "21", "20", "61", SHIFT "61", "39", SHIFT "33", "24"});
}

/* Its Q key types a semicolon. */
Test(window_keys, follow_a_greek_layout)
{
    try_layout(
        (layout){"gr", SHIFT "61", SHIFT "21", "20", SHIFT "60", SHIFT "59", "39", "33", "24"});
}

Test(window_keys, a_reset_asks_first)
{
    stage self = stage_open("[phase round]\nlength = 10m\n");
    stage_show(&self, "--operator");
    stage_run(&self, WORDS("xdotool", "key", "x", "n", "p", "x", "y"));
    expect_command(&self, "pause");
    expect_command(&self, "reset");
    stage_close(&self);
}

/* Offers text for pasting, and returns once another program can have it. */
static void copy(stage *self, const char *text)
{
    const char *path = sandbox_write(self->home, "copied.txt", text);
    child *owner =
        process_start(self->home, WORDS("xclip", "-quiet", "-selection", "clipboard", path), NULL);
    process_await_error(owner, "Waiting");
}

Test(window_keys, a_message_is_typed_pasted_and_corrected)
{
    stage self = stage_open(MATCH);
    stage_show(&self, "--operator");
    copy(&self, "🇩🇪 決勝👍🏽");
    /* The first letters are typed before the window has seen the T. */
    child_signal(self.window, SIGSTOP);
    stage_run(&self, WORDS("xdotool", "type", "txLu"));
    child_signal(self.window, SIGCONT);
    stage_await_ground(&self, palette_for(TONE_IDLE, 0).ground, false);
    stage_run(&self, WORDS("xdotool", "key", "c", "h", "Left", "Left", "n", "Home", "Delete", "End",
                           "space", "ctrl+v", "BackSpace", "Return"));
    cr_expect_str_eq(event_text(expect_command(&self, "message"), "text"), "Lunch 🇩🇪 決勝");
    stage_close(&self);
}

/* Returns how long before the stopped window went on the press was made, by the ranking. */
static int64_t press_while_stopped(stage *self)
{
    child_signal(self->window, SIGSTOP);
    int64_t before_us = rs_now() / RS_MICROSECOND + self->server.offset_us;
    press(self, "space");
    process_sleep(MS(30));
    int64_t went_on_us = rs_now() / RS_MICROSECOND + self->server.offset_us;
    child_signal(self->window, SIGCONT);

    json_t *ranking = json_object_get(process_event(self->witness, "result"), "ranking");
    json_t *first = json_array_get(ranking, 0);
    cr_expect_str_eq(event_text(first, "name"), "Stage");
    cr_expect_geq(event_number(first, "server_us") + event_number(first, "bound_us"), before_us);
    return went_on_us - event_number(first, "server_us");
}

Test(window_keys, a_buzz_carries_the_time_of_the_key)
{
    stage self = stage_open("[match]\nrounds = 9\n[phase round]\nlength = 10m\nbuzzer = yes\n");
    stage_show(&self, "--mute");
    /* A busy machine can keep the window waiting for longer than it trusts a stamp. */
    for (int round = 1; press_while_stopped(&self) < 20000; round++) {
        cr_assert_lt(round, 9, "every press was stamped when it was read");
        process_command(self.home, &self.server, WORDS("next"));
        process_event(self.witness, "phase");
    }
    stage_close(&self);
}
