/* The JSON client's lines and a real terminal's keys, against a real server. */
#include "shared/os/wait.h"
#include "tests/support/process.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

TestSuite(screens, .timeout = TEST_TIMEOUT);

#define DEBATE                                                                                     \
    "[match]\nroom = debate\ntitle = Final\nrounds = 2\nstart = operator\n"                        \
    "[phase speech]\nlength = 7m\n[phase finished]\nlength = 3m\n[phase speech]\nlength = 5m\n"
#define QUIZ "[match]\nroom = quiz\n[phase question]\nlength = 10m\nbuzzer = yes\n"

static endpoint serve(sandbox *box, const char *match)
{
    return process_server(box, WORDS("--config", sandbox_write(box, "match.ini", match)));
}

static void give(child *client, const char *line)
{
    child_write(client, line);
    json_t *answer = process_event(client, "command");
    cr_assert(json_is_true(json_object_get(answer, "accepted")), "%s%s", line,
              event_text(answer, "reason"));
}

static json_t *await_tick(child *client, const char *field, int64_t value)
{
    int64_t deadline_ns = rs_now() + PATIENCE_NS;
    json_t *tick = NULL;
    do {
        tick = child_next_event(client, "tick", deadline_ns);
        cr_assert(tick, "no tick had %s = %lld", field, (long long)value);
    } while (event_number(tick, field) != value);
    return tick;
}

Test(screens, a_script_corrects_a_match_and_tells_its_phases_apart)
{
    sandbox *box = sandbox_open();
    endpoint server = serve(box, DEBATE);
    child *desk = process_client(box, &server, WORDS("--operator"));
    child *screen = process_client(box, &server, NULL);
    process_event(screen, "tick");
    child_write(desk, "start\npause\nnext\nadd 1m\n");
    json_t *phase = process_event_with(screen, "phase", "phase", "finished");
    cr_expect_eq(event_number(phase, "phase_number"), 2);
    cr_expect_str_eq(event_text(phase, "state"), "paused");
    json_t *tick = process_event_with(desk, "tick", "display", "4:00");
    cr_expect_str_eq(event_text(tick, "title"), "Final");
    cr_expect_str_eq(event_text(tick, "next"), "Speech");

    give(desk, "goto 2 speech#2\n");
    tick = await_tick(desk, "phase_number", 3);
    cr_expect(json_is_null(json_object_get(tick, "next")));
    give(desk, "undo\n");
    process_event_with(desk, "tick", "display", "4:00");
    give(desk, "rounds 3\n");
    await_tick(desk, "rounds", 3);
    give(desk, "finish\n");
    phase = process_event_with(screen, "phase", "state", "finished");
    cr_expect_eq(event_number(phase, "phase_number"), 0);
    process_stop(desk);
    process_stop(server.process);
}

Test(screens, of_two_scripts_that_end_one_phase_the_second_is_refused)
{
    sandbox *box = sandbox_open();
    endpoint server = serve(box, QUIZ);
    child *desks[] = {process_client(box, &server, WORDS("--operator")),
                      process_client(box, &server, WORDS("--operator"))};
    process_event(desks[0], "tick");
    process_event(desks[1], "tick");
    /* Stopped, the second is sure to have printed nothing of the first's command. */
    child_signal(desks[1], SIGSTOP);
    child_write(desks[1], "next\n");
    give(desks[0], "next\n");
    child_signal(desks[1], SIGCONT);
    cr_expect_str_eq(event_text(process_event(desks[1], "command"), "reason"),
                     "that phase has already ended");
    cr_expect_eq(event_number(process_match_status(box, &server), "round"), 2);
    process_stop(server.process);
}

Test(screens, a_script_lists_the_rooms_and_commands_them_all)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, WORDS("--config", sandbox_write(box, "a.ini", DEBATE),
                                                "--config", sandbox_write(box, "b.ini", QUIZ)));
    child *desk = process_client(box, &server, WORDS("--operator"));
    child *other = process_client(box, &server, WORDS("--room", "quiz"));
    child_write(desk, "rooms\n");
    process_event_with(desk, "status", "room", "debate");
    process_event_with(desk, "status", "room", "quiz");
    process_event_with(desk, "command", "command", "rooms");
    give(desk, "--all-rooms message Lunch\n");
    process_event_with(other, "message", "text", "Lunch");
    process_stop(desk);
    process_stop(server.process);
}

Test(screens, a_closed_room_ends_a_script_and_not_a_screen)
{
    sandbox *box = sandbox_open();
    sandbox_write(box, "a.ini", DEBATE);
    const char *quiz = sandbox_write(box, "b.ini", QUIZ);
    endpoint server = process_server(box, WORDS("--config", sandbox_path(box, ".")));
    child *script = process_client(box, &server, WORDS("--room", "quiz"));
    child *screen = process_client(box, &server, WORDS("--room", "quiz", "--output", "terminal"));
    process_event(script, "tick");
    process_await_output(screen, "Question");
    cr_assert_eq(unlink(quiz), 0);
    process_command(box, &server, WORDS("reload"));
    process_event(script, "closed");
    cr_expect_eq(process_status(script), 1);
    process_await_output(screen, "This room is closed");
    cr_expect_eq(child_wait(screen, rs_now() + MS(200)), CHILD_RUNNING);
    process_stop(screen);
    process_stop(server.process);
}

typedef struct {
    child *process;
    int keyboard; /* the terminal's other end, where its screen is read too */
} console;

static console open_console(sandbox *box, const endpoint *server)
{
    int keyboard = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(keyboard >= 0 && grantpt(keyboard) == 0 && unlockpt(keyboard) == 0);
    const char *script = "exec \"$ROUNDSYNC_BUILD/roundsync-client\" \"$0\" --operator "
                         "--output terminal <\"$1\" >\"$1\"";
    child_options options = {.environment = WORDS("TERM=xterm", "TZ=XYZ-5:45")};
    return (console){
        process_start(box, WORDS("sh", "-c", script, server->address, ptsname(keyboard)), &options),
        keyboard};
}

/* Returns what follows the text, which must have some after it. */
static const char *await_shown(const console *self, const char *text)
{
    static char shown[1 << 20];
    size_t length = 0;
    int64_t deadline_ns = rs_now() + PATIENCE_NS;
    for (;;) {
        shown[length] = '\0';
        const char *found = strstr(shown, text);
        if (found && strchr(found, '\n')) {
            return found + strlen(text);
        }
        cr_assert_lt(rs_now(), deadline_ns, "the terminal never showed '%s'", text);
        if (wait_one(self->keyboard, WAIT_INPUT, deadline_ns)) {
            ssize_t count = read(self->keyboard, shown + length, sizeof shown - 1 - length);
            length += count > 0 ? (size_t)count : 0;
        }
    }
}

static void type(const console *self, const char *keys)
{
    cr_assert_eq(write(self->keyboard, keys, strlen(keys)), (ssize_t)strlen(keys));
}

Test(screens, a_terminal_takes_keys_on_any_layout_and_a_paste_only_as_text)
{
    sandbox *box = sandbox_open();
    endpoint server = serve(box, QUIZ);
    child *screen = process_client(box, &server, NULL);
    console desk = open_console(box, &server);
    await_shown(&desk, "Question");
    type(&desk, "\x1b[200~nxyq\x1b[201~ з");
    await_shown(&desk, "Paused · Z undoes");
    cr_expect_eq(event_number(process_event_with(screen, "tick", "state", "paused"), "step"), 0);
    type(&desk, "tLunch🇫🇷!\x1b[D\x7f\x1b[200~ at\r\n13:00\x1b[201~\r");
    process_event_with(screen, "message", "text", "Lunch at 13:00!");
    type(&desk, "zy");
    process_event_with(screen, "tick", "state", "running");
    type(&desk, "w2m\r");
    await_shown(&desk, "Time-out");
    cr_expect_null(strstr(child_output(screen), "\"buzz\""));
    type(&desk, "q");
    cr_expect_eq(process_status(desk.process), 0);
    close(desk.keyboard);
    process_stop(server.process);
}

Test(screens, the_end_is_a_time_of_day_in_the_screens_zone)
{
    sandbox *box = sandbox_open();
    long earliest = (time(NULL) / 60 + 10 + 5L * 60 + 45) % (24L * 60);
    endpoint server = serve(box, QUIZ);
    console desk = open_console(box, &server);
    char *rest = NULL;
    long minutes = 60 * strtol(await_shown(&desk, "Ends at "), &rest, 10);
    minutes += strtol(rest + 1, NULL, 10);
    cr_expect(minutes == earliest || minutes == (earliest + 1) % (24L * 60), "%ld", minutes);
    process_stop(desk.process);
    close(desk.keyboard);
    process_stop(server.process);
}
