/* The real window on a virtual X server, which keeps its screen in a file that we read. */
#include "client/app/window/scene.h"
#include "shared/cli/file.h"
#include "tests/support/process.h"

#include <arpa/inet.h>
#include <stdlib.h>
#include <string.h>

TestSuite(window, .timeout = TEST_TIMEOUT);

#define WIDTH  400
#define HEIGHT 240
#define LENGTH "30s"

/* The rows that hold nothing but the digits. */
#define BAND_TOP    70
#define BAND_HEIGHT 80

/* Words of the XWD header, which is followed by a colour table and then the pixels. */
#define XWD_HEADER_SIZE  0
#define XWD_COLOUR_COUNT 19
#define XWD_COLOUR_SIZE  12

typedef struct {
    rgb pixels[BAND_HEIGHT * WIDTH];
} band;

typedef struct {
    sandbox *home;
    child *x_server;
    endpoint server;
    child *window;
    child *witness; /* a JSON client in the same room */
} stage;

static child *start_x_server(sandbox *home)
{
    child *x_server =
        process_start(home,
                      WORDS("Xvfb", "-displayfd", "1", "-screen", "0", "400x240x24", "-fbdir",
                            sandbox_path(home, ""), "-nolisten", "tcp", "-nocursor", "-noreset"),
                      NULL);
    process_await_output(x_server, "\n");
    long number = strtol(child_output(x_server), NULL, 10);
    setenv("DISPLAY", sandbox_format(home, ":%ld", number), 1);
    return x_server;
}

static stage stage_open(const char *role)
{
    stage self = {.home = sandbox_open()};
    const char *match = sandbox_write(self.home, "main.ini",
                                      "[match]\nstart = operator\n[phase round]\nlength = " LENGTH
                                      "\nbuzzer = yes\nend = hold\n");
    self.x_server = start_x_server(self.home);
    self.server = process_server(self.home, WORDS("--config", match));
    self.witness = process_client(self.home, &self.server, NULL);
    self.window = process_start(self.home,
                                WORDS("roundsync-client", self.server.address, "--name", "Stage",
                                      "--geometry", "400x240+0+0", role),
                                NULL);
    return self;
}

static void stage_close(stage *self)
{
    cr_expect_eq(process_status(self->window), 0, "%s", child_errors(self->window));
    cr_expect_str_empty(child_errors(self->window));
    process_stop(self->x_server);
}

static band cut_band(const char *pixels)
{
    band cut;
    memcpy(cut.pixels, pixels + sizeof(rgb) * BAND_TOP * WIDTH, sizeof cut.pixels);
    for (size_t i = 0; i < COUNT(cut.pixels); i++) {
        cut.pixels[i] &= 0xffffff;
    }
    return cut;
}

static band band_on_screen(const char *path)
{
    size_t length = 0;
    char *file = file_read(path, 1 << 20, &length);
    uint32_t header[XWD_COLOUR_COUNT + 1];
    cr_assert(file && length > sizeof(rgb) * WIDTH * HEIGHT);
    memcpy(header, file, sizeof header);
    band cut = cut_band(file + ntohl(header[XWD_HEADER_SIZE]) +
                        (size_t)ntohl(header[XWD_COLOUR_COUNT]) * XWD_COLOUR_SIZE);
    free(file);
    return cut;
}

static band band_expected(fonts *type, view_tone tone, int seconds)
{
    view shown = {.tone = tone, .widest = 4};
    snprintf(shown.digits, sizeof shown.digits, "0:%02d", seconds);
    SDL_Surface *canvas = canvas_create(WIDTH, HEIGHT);
    scene_draw(canvas, type, &shown, &(controls){0}, &(history){0});
    band cut = cut_band(canvas->pixels);
    SDL_FreeSurface(canvas);
    return cut;
}

/* Reads the screen by matching it with a drawing of each second, and returns the first that it
 * shows, in this tone, from `most` down. */
static int await_seconds(stage *self, view_tone tone, int most)
{
    const char *path = sandbox_path(self->home, "Xvfb_screen0");
    problem why;
    fonts *type = fonts_open(&why);
    band *expected = calloc((size_t)most + 1, sizeof *expected);
    cr_assert(type && expected);
    for (int seconds = 0; seconds <= most; seconds++) {
        expected[seconds] = band_expected(type, tone, seconds);
    }
    fonts_close(type);
    cr_assert_arr_neq(&expected[0], &expected[most], sizeof(band), "no digits are drawn");

    int found = -1;
    for (int64_t end_ns = rs_now() + PATIENCE_NS; found < 0 && rs_now() < end_ns;) {
        process_sleep(MS(20));
        band seen = band_on_screen(path);
        for (int seconds = 0; seconds <= most; seconds++) {
            found = memcmp(&seen, &expected[seconds], sizeof seen) == 0 ? seconds : found;
        }
    }
    free(expected);
    cr_assert_geq(found, 0, "no countdown in tone %d. %s", tone, child_errors(self->window));
    return found;
}

static void xdotool(stage *self, const char *const *words)
{
    child *tool = process_run(self->home, words);
    cr_assert_eq(process_status(tool), 0, "%s", child_errors(tool));
}

/* With no window manager, nobody else gives the window the keyboard. */
static void focus(stage *self)
{
    await_seconds(self, TONE_IDLE, 30);
    xdotool(self,
            WORDS("xdotool", "search", "--name", "^Stage - roundsync$", "windowfocus", "--sync"));
}

Test(window, the_countdown_is_drawn_and_changes)
{
    stage self = stage_open("--watch");
    cr_expect_eq(await_seconds(&self, TONE_IDLE, 30), 30);
    process_ctl(self.home, &self.server, WORDS("start"));
    int first = await_seconds(&self, TONE_RUNNING, 30);
    await_seconds(&self, TONE_RUNNING, first - 1);

    process_ctl(self.home, &self.server, WORDS("pause"));
    json_t *tick = process_event_with(self.witness, "tick", "state", "paused");
    int shown = await_seconds(&self, TONE_PAUSED, 30);
    cr_expect_str_eq(sandbox_format(self.home, "0:%02d", shown), event_text(tick, "display"));
    child_signal(self.window, SIGTERM);
    stage_close(&self);
}

Test(window, the_keys_run_a_match)
{
    stage self = stage_open("--operator");
    focus(&self);
    xdotool(&self, WORDS("xdotool", "key", "s"));
    process_event_with(self.witness, "tick", "state", "running");
    xdotool(&self, WORDS("xdotool", "key", "p"));
    int paused_at = await_seconds(&self, TONE_PAUSED, 30);
    xdotool(&self, WORDS("xdotool", "key", "greater"));
    process_event_with(self.witness, "tick", "display",
                       sandbox_format(self.home, "0:%02d", paused_at + 10));

    xdotool(&self, WORDS("xdotool", "key", "x", "y"));
    cr_expect_eq(await_seconds(&self, TONE_IDLE, 30), 30);
    xdotool(&self, WORDS("xdotool", "key", "q"));
    stage_close(&self);
}

Test(window, space_buzzes)
{
    stage self = stage_open("--mute");
    focus(&self);
    process_ctl(self.home, &self.server, WORDS("start"));
    await_seconds(&self, TONE_RUNNING, 30);

    int64_t before_us = rs_now() / RS_MICROSECOND + self.server.offset_us;
    xdotool(&self, WORDS("xdotool", "key", "space"));
    json_t *ranking = json_object_get(process_event(self.witness, "result"), "ranking");
    json_t *press = json_array_get(ranking, 0);
    cr_expect_str_eq(event_text(press, "name"), "Stage");
    cr_expect_geq(event_number(press, "server_us") + event_number(press, "bound_us"), before_us);
    child_signal(self.window, SIGINT);
    stage_close(&self);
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
    cr_expect(picture->w == WIDTH && picture->h == HEIGHT);
    size_t row = (size_t)picture->pitch;
    cr_expect_arr_neq(picture->pixels, (char *)picture->pixels + row, row * (HEIGHT - 1),
                      "it is blank");
    SDL_FreeSurface(picture);
}
