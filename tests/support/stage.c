#include "tests/support/stage.h"

stage stage_open(const char *match)
{
    stage self = {.home = sandbox_open()};
    problem why;
    bool opened =
        x_screen_open(&self.screen, sandbox_path(self.home, ""), STAGE_WIDTH, STAGE_HEIGHT, &why);
    cr_assert(opened, "%s", why.text);
    sandbox_adopt(self.home, self.screen.process);
    self.server =
        process_server(self.home, WORDS("--config", sandbox_write(self.home, "main.ini", match)));
    self.witness = process_client(self.home, &self.server, NULL);
    return self;
}

static uint32_t pixel(const stage *self, int x, int y)
{
    return self->screen.pixels[y * STAGE_WIDTH + x] & 0xffffff;
}

/* Only digits are drawn this far above the middle and below the heading. */
static bool shows_digits(const stage *self)
{
    int inked = 0;
    for (int x = 0; x < STAGE_WIDTH / 2; x++) {
        inked += pixel(self, x, STAGE_HEIGHT * 3 / 10) != pixel(self, 0, 0);
    }
    return inked > 0 && pixel(self, STAGE_WIDTH - 1, STAGE_HEIGHT - 1) != 0;
}

void stage_show(stage *self, const char *flag)
{
    self->window = process_start(self->home,
                                 WORDS("roundsync-client", self->server.address, "--name", "Stage",
                                       "--geometry", "400x240+0+0", flag),
                                 NULL);
    for (int64_t end_ns = rs_now() + PATIENCE_NS; !shows_digits(self); process_sleep(MS(20))) {
        cr_assert_lt(rs_now(), end_ns, "no countdown. %s", child_errors(self->window));
    }
    /* With no window manager, nobody else gives the window the keyboard. */
    stage_run(self,
              WORDS("xdotool", "search", "--name", "^Stage - roundsync$", "windowfocus", "--sync"));
}

void stage_run(stage *self, const char *const *words)
{
    child *tool = process_run(self->home, words);
    cr_assert_eq(process_status(tool), 0, "%s", child_errors(tool));
}

void stage_await_ground(stage *self, uint32_t colour, bool wanted)
{
    int64_t end_ns = rs_now() + PATIENCE_NS;
    for (; (pixel(self, 0, 0) == colour) != wanted; process_sleep(MS(10))) {
        cr_assert_lt(rs_now(), end_ns, "the ground is %06x", pixel(self, 0, 0));
    }
}

void stage_close(stage *self)
{
    child_signal(self->window, SIGTERM);
    cr_expect_eq(process_status(self->window), 0, "%s", child_errors(self->window));
    cr_expect_str_empty(child_errors(self->window));
    process_stop(self->screen.process);
}
