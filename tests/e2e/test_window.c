/* What the real window shows and sounds. */
#include "client/app/window/scene.h"
#include "tests/support/stage.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(window, .timeout = TEST_TIMEOUT);

#define MATCH "[match]\nstart = operator\n[phase round]\nlength = 30s\nend = hold\n"

/* The rows that hold nothing but the digits. */
#define BAND_TOP    70
#define BAND_HEIGHT 80

typedef struct {
    rgb pixels[BAND_HEIGHT * STAGE_WIDTH];
} band;

static band cut_band(const rgb *pixels)
{
    band cut;
    for (size_t i = 0; i < COUNT(cut.pixels); i++) {
        cut.pixels[i] = pixels[(size_t)BAND_TOP * STAGE_WIDTH + i] & 0xffffff;
    }
    return cut;
}

static band band_expected(lettering *type, view_tone tone, bool clean, int seconds)
{
    view shown = {.colours = palette_for(tone, 0), .clean = clean, .widest = 4};
    snprintf(shown.digits, sizeof shown.digits, "0:%02d", seconds);
    SDL_Surface *canvas = canvas_create(STAGE_WIDTH, STAGE_HEIGHT);
    scene_draw(canvas, type, &(scene){.shown = &shown, .keys = &(controls){0}});
    band cut = cut_band(canvas->pixels);
    SDL_FreeSurface(canvas);
    return cut;
}

/* Reads the screen by matching it with a drawing of each second, and returns the first that it
 * shows, in this tone, from `most` down. */
static int await_seconds(stage *self, view_tone tone, bool clean, int most)
{
    problem why;
    lettering *type = lettering_open(&why);
    band *expected = calloc((size_t)most + 1, sizeof *expected);
    cr_assert(type && expected);
    for (int seconds = 0; seconds <= most; seconds++) {
        expected[seconds] = band_expected(type, tone, clean, seconds);
    }
    lettering_close(type);
    cr_assert_arr_neq(&expected[0], &expected[most], sizeof(band), "no digits are drawn");

    int found = -1;
    for (int64_t end_ns = rs_now() + PATIENCE_NS; found < 0 && rs_now() < end_ns;) {
        process_sleep(MS(20));
        band seen = cut_band(self->screen.pixels);
        for (int seconds = 0; seconds <= most; seconds++) {
            found = memcmp(&seen, &expected[seconds], sizeof seen) == 0 ? seconds : found;
        }
    }
    free(expected);
    cr_assert_geq(found, 0, "no countdown in tone %d. %s", tone, child_errors(self->window));
    return found;
}

Test(window, the_countdown_is_drawn_and_changes)
{
    stage self = stage_open(MATCH);
    stage_show(&self, "--watch");
    cr_expect_eq(await_seconds(&self, TONE_IDLE, false, 30), 30);
    process_ctl(self.home, &self.server, WORDS("start"));
    int first = await_seconds(&self, TONE_RUNNING, false, 30);
    await_seconds(&self, TONE_RUNNING, false, first - 1);

    process_ctl(self.home, &self.server, WORDS("pause"));
    json_t *tick = process_event_with(self.witness, "tick", "state", "paused");
    int shown = await_seconds(&self, TONE_PAUSED, false, 30);
    cr_expect_str_eq(sandbox_format(self.home, "0:%02d", shown), event_text(tick, "display"));
    stage_close(&self);
}

Test(window, it_can_be_clean_and_names_a_display_that_is_missing)
{
    stage self = stage_open(MATCH);
    stage_show(&self, "--clean");
    cr_expect_eq(await_seconds(&self, TONE_IDLE, true, 30), 30);
    child *second =
        process_run(self.home, WORDS("roundsync-client", self.server.address, "--display", "2"));
    cr_expect_eq(process_status(second), 1);
    cr_expect(strstr(child_errors(second), "there is no display 2: this desktop has 1"));
    stage_close(&self);
}

/* SDL's disk driver plays into a file, which here is a pipe that can be taken away. */
static int plug_in_speaker(const char *folder, const char *path)
{
    cr_assert(mkdir(folder, 0700) == 0 && mkfifo(path, 0600) == 0);
    return open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
}

static void await_sound(int speaker)
{
    float samples[4096];
    for (int64_t end_ns = rs_now() + PATIENCE_NS; rs_now() < end_ns; process_sleep(MS(5))) {
        ssize_t length = read(speaker, samples, sizeof samples);
        for (ssize_t i = 0; i < length / (ssize_t)sizeof *samples; i++) {
            if (samples[i] != 0) {
                return;
            }
        }
    }
    cr_assert_fail("it is silent");
}

Test(window, the_sound_comes_back_with_its_device)
{
    sandbox *home = sandbox_open();
    const char *folder = sandbox_path(home, "device");
    const char *path = sandbox_path(home, "device/speaker");
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    setenv("SDL_AUDIODRIVER", "disk", 1);
    setenv("SDL_DISKAUDIOFILE", path, 1);
    int speaker = plug_in_speaker(folder, path);
    endpoint server = process_server(home, WORDS("--round", "1s", "--break", "1s"));
    child *window = process_start(home, WORDS("roundsync-client", server.address), NULL);
    await_sound(speaker);

    cr_assert(unlink(path) == 0 && rmdir(folder) == 0 && close(speaker) == 0);
    process_sleep(MS(100));
    speaker = plug_in_speaker(folder, path);
    await_sound(speaker);
    close(speaker);
    process_stop(window);
}

Test(window, a_bad_sound_or_volume_is_named_at_the_start)
{
    sandbox *home = sandbox_open();
    endpoint server = process_server(home, NULL);
    sandbox_write(home, "end.mp3", "<html>Not found</html>");
    child *client = process_run(
        home, WORDS("roundsync-client", server.address, "--sounds", sandbox_path(home, "")));
    cr_expect_eq(process_status(client), 1);
    cr_expect(strstr(child_errors(client), "end.mp3: it is not a"), "%s", child_errors(client));

    client = process_run(home, WORDS("roundsync-client", server.address, "--volume", "101%"));
    cr_expect_eq(process_status(client), 2);
    cr_expect(strstr(child_errors(client), "from 0 to 100"), "%s", child_errors(client));
}

Test(window, without_a_display_it_falls_back_unless_a_window_was_asked_for)
{
    sandbox *home = sandbox_open();
    endpoint server = process_server(home, NULL);
    child *client = process_start(home, WORDS("roundsync-client", server.address), NULL);
    process_await_error(client, "there is no display");
    process_await_output(client, "Synced");
    process_stop(client);

    client = process_run(home, WORDS("roundsync-client", server.address, "--output", "window"));
    cr_expect_eq(process_status(client), 1);
    cr_expect(strstr(child_errors(client), "there is no display"));
}

Test(window, a_screenshot_needs_no_display_with_the_dummy_driver)
{
    sandbox *home = sandbox_open();
    endpoint server = process_server(home, NULL);
    const char *path = sandbox_path(home, "last.bmp");
    setenv("SDL_VIDEODRIVER", "dummy", 1);
    child *client =
        process_run(home, WORDS("roundsync-client", server.address, "--geometry", "400x240",
                                "--screenshot", path, "--exit-after", "300ms"));
    cr_expect_eq(process_status(client), 0, "%s", child_errors(client));
    SDL_Surface *picture = SDL_LoadBMP(path);
    cr_assert(picture, "%s", SDL_GetError());
    cr_expect(picture->w == STAGE_WIDTH && picture->h == STAGE_HEIGHT);
    size_t row = (size_t)picture->pitch;
    cr_expect_arr_neq(picture->pixels, (char *)picture->pixels + row, row * (STAGE_HEIGHT - 1),
                      "it is blank");
    SDL_FreeSurface(picture);
}
