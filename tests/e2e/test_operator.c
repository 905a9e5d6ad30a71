/* An operator and players, on the real programs. */
#include "tests/support/process.h"

#include <string.h>
#include <sys/stat.h>

TestSuite(operator, .timeout = TEST_TIMEOUT);

static void expect_refused(child *ctl, int status, const char *words)
{
    cr_expect_eq(process_status(ctl), status, "%s", child_errors(ctl));
    cr_expect(strstr(child_errors(ctl), words), "%s", child_errors(ctl));
}

Test(operator, every_command_reaches_the_screen)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, WORDS("--config", "assets/tournament.ini"));
    child *screen = process_client(box, &server, WORDS("--name", "left"));
    process_event_with(screen, "tick", "display", "50:00");
    expect_refused(process_ctl(box, &server, WORDS("pause")), 1, "has not started");
    process_command(box, &server, WORDS("start"));
    process_event_with(screen, "phase", "phase", "round");
    process_command(box, &server, WORDS("pause"));
    int64_t paused_us =
        event_number(process_event_with(screen, "tick", "state", "paused"), "remaining_us");
    process_command(box, &server, WORDS("add", "3", "min"));
    process_command(box, &server, WORDS("pause"));

    json_t *status = process_match_status(box, &server);
    cr_expect_eq(event_number(status, "remaining_us"), paused_us + 180000000);
    json_t *listed = json_array_get(json_object_get(status, "screens"), 0);
    cr_expect_str_eq(event_text(listed, "name"), "left");
    cr_expect(event_number(listed, "rtt_us") > 0 && event_number(listed, "bound_us") > 0);
    child *late = process_client(box, &server, NULL);
    cr_expect_eq(event_number(process_event(late, "tick"), "remaining_us"), paused_us + 180000000);

    process_command(box, &server, WORDS("resume"));
    process_command(box, &server, WORDS("add", "-2h"));
    process_event_with(screen, "tick", "display", "+0:01");
    process_command(box, &server, WORDS("next"));
    process_event_with(screen, "phase", "phase", "pairings");
    process_command(box, &server, WORDS("reset"));
    process_event_with(screen, "phase", "phase", "waiting");
    process_stop(screen);
    process_stop(server.process);
}

Test(operator, without_the_key_one_can_only_watch)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, NULL);
    struct stat key;
    cr_assert_eq(stat(sandbox_path(box, "roundsync/operator.key"), &key), 0);
    cr_expect_eq(key.st_mode & 0777, 0600);
    const char *wrong = sandbox_write(box, "wrong.key", "not the key of this server\n");
    expect_refused(process_ctl(box, &server, WORDS("--key", wrong, "pause")), 1, "key");
    expect_refused(process_ctl(box, &server, WORDS("--key", "absent", "pause")), 1, "absent");
    cr_expect_str_eq(event_text(process_match_status(box, &server), "state"), "running");
    process_stop(server.process);
}

Test(operator, a_silent_server_is_given_up_on)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, NULL);
    child_signal(server.process, SIGSTOP);
    expect_refused(process_ctl(box, &server, WORDS("pause")), 1, "no answer within 5 s");
}

Test(operator, rooms_are_apart_and_an_unknown_one_is_refused_with_their_names)
{
    sandbox *box = sandbox_open();
    endpoint server = process_server(
        box, WORDS("--config", "assets/quiz.ini", "--config", "assets/tournament.ini"));
    process_command(box, &server, WORDS("--room", "tournament", "start"));
    process_event_with(process_client(box, &server, WORDS("--room", "tournament")), "phase",
                       "phase", "round");
    cr_expect_str_eq(event_text(process_match_status(box, &server), "state"), "waiting");
    expect_refused(process_client(box, &server, WORDS("--room", "x")), 1, "quiz, tournament");
    expect_refused(process_ctl(box, &server, WORDS("--room", "x", "status")), 1,
                   "quiz, tournament");
    process_stop(server.process);
}

static void expect_no_controls(const char *text)
{
    cr_expect(!strchr(text, '\x1b') && !strstr(text, "\xc2\x9b") && !strstr(text, "\nforged"), "%s",
              text);
}

Test(operator, any_text_survives_and_stays_text)
{
    const char *text = "決勝 결승전 Финал é+ű \"%s\x1b[2J\xc2\x9b\nforged";
    sandbox *box = sandbox_open();
    endpoint server = process_server(box, NULL);
    child *screen = process_client(box, &server, WORDS("--name", text));
    cr_expect_str_eq(event_text(process_event(server.process, "join"), "name"), text);
    process_command(box, &server, WORDS("message", text));
    cr_expect_str_eq(event_text(process_event(screen, "message"), "text"), text);
    child *ctl = process_ctl(box, &server, WORDS("status"));
    cr_expect(strstr(child_output(ctl), "決勝 결승전 Финал é+ű \"%s\\x1b[2J"));
    expect_no_controls(child_output(ctl));
    expect_no_controls(child_output(screen));
    expect_no_controls(child_output(server.process));
    process_stop(server.process);

    child *plain = process_start(
        box, WORDS("roundsync-server", "--bind", "127.0.0.1", "--port", server.port), NULL);
    process_await_error(plain, "\\x1b[2J\\u009b\\nforged (127.0.0.1:");
    expect_no_controls(child_errors(plain));
    process_stop(plain);
}

Test(operator, players_ready_up_and_are_ranked_by_when_they_pressed)
{
    sandbox *box = sandbox_open();
    const char *match = sandbox_write(box, "main.ini",
                                      "[match]\nstart = ready\nmin_players = 2\n"
                                      "[phase question]\nlength = 1m\nbuzzer = yes\n");
    endpoint server = process_server(box, WORDS("--config", match));
    endpoint relay = process_relay(box, &server, "far");
    child *projector = process_client(box, &server, NULL);
    child *far = process_client(box, &relay, WORDS("--name", "far"));
    child *near = process_client(box, &server, WORDS("--name", "near"));
    child_write(far, "ready\n");
    process_event(far, "synced");
    cr_expect_str_eq(event_text(process_match_status(box, &server), "state"), "waiting");
    child_write(near, "ready\n");
    process_event_with(far, "tick", "phase", "question");
    process_event_with(near, "tick", "phase", "question");

    /* The earlier press is held up on its way until the later one has been made. */
    child_signal(relay.process, SIGSTOP);
    child_write(far, "buzz\n");
    process_sleep(MS(200));
    child_write(near, "buzz\nbuzz\n");
    process_sleep(MS(20));
    child_signal(relay.process, SIGCONT);
    json_t *ranking = NULL;
    while (json_array_size(ranking) < 2) {
        ranking = json_object_get(process_event(projector, "result"), "ranking");
    }
    cr_expect_eq(json_array_size(ranking), 2);
    cr_expect_str_eq(event_text(json_array_get(ranking, 0), "name"), "far");
    process_stop(server.process);
}
