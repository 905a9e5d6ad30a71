#include "client/app/terminal.h"

#include "client/app/input.h"
#include "client/app/terminal_text.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

#define ENTER_SCREEN "\x1b[?1049h\x1b[?25l" /* the alternate screen, without a cursor */
#define LEAVE_SCREEN "\x1b[?25h\x1b[?1049l"
#define KEY_SUSPEND  '\x1a'
#define KEY_DELETE   '\x7f'

typedef struct {
    session *link;
    input from;
    controls keys;
    bool can_address; /* stdout understands escape sequences */
    bool on_screen;
    bool raw;
    struct termios cooked;
    view shown;
    page drawn;
} terminal;

static void take_keyboard(terminal *self, bool wanted)
{
    if (wanted == self->raw) {
        return;
    }
    if (!wanted) {
        tcsetattr(STDIN_FILENO, TCSANOW, &self->cooked);
        self->raw = false;
    } else if (tcgetattr(STDIN_FILENO, &self->cooked) == 0) {
        struct termios raw = self->cooked;
        raw.c_lflag &= ~(tcflag_t)(ICANON | ECHO);
        raw.c_cc[VMIN] = 1;
        raw.c_cc[VTIME] = 0;
        /* These would take the program away with the terminal still changed. */
        raw.c_cc[VSUSP] = _POSIX_VDISABLE;
        raw.c_cc[VQUIT] = _POSIX_VDISABLE;
        self->raw = tcsetattr(STDIN_FILENO, TCSANOW, &raw) == 0;
    }
}

static void take_screen(terminal *self, bool wanted)
{
    if (wanted != self->on_screen) {
        session_print(self->link, wanted ? ENTER_SCREEN : LEAVE_SCREEN);
        self->on_screen = wanted;
        self->link->hold_notices = wanted;
        self->drawn.text[0] = '\0';
    }
}

static void give_back(terminal *self)
{
    take_screen(self, false);
    take_keyboard(self, false);
}

static void draw(terminal *self, const rs_reading *reading)
{
    view shown;
    page next;
    view_make(&shown, reading, &self->link->known);
    if (self->on_screen) {
        struct winsize size = {0};
        ioctl(STDOUT_FILENO, TIOCGWINSZ, &size);
        const char *no_colour = getenv("NO_COLOR");
        terminal_text_screen(&next, &shown, &self->keys, size.ws_col ? size.ws_col : 80,
                             size.ws_row ? size.ws_row : 24, !no_colour || !*no_colour);
        if (strcmp(next.text, self->drawn.text) != 0) {
            session_print(self->link, next.text);
            self->drawn = next;
        }
    } else {
        terminal_text_lines(&next, &shown, &self->shown);
        session_print(self->link, next.text);
    }
    self->shown = shown;
}

static void press(terminal *self, char key, int64_t pressed_ns)
{
    if (key == KEY_SUSPEND) {
        give_back(self);
        kill(0, SIGTSTP);
        return;
    }
    key = (char)(key == '\n' ? KEY_ENTER : key == KEY_DELETE ? KEY_BACKSPACE : key);
    rs_reading reading = session_read(self->link, pressed_ns);
    rs_command command = controls_press(&self->keys, key, &reading, pressed_ns);
    if (command.type != 0) {
        session_command(self->link, command);
    }
    self->link->stopped |= self->keys.quit;
}

/* The length of what arrows and function keys send, whose letters are not commands. */
static size_t sequence_length(const char *bytes)
{
    if (bytes[0] != KEY_ESCAPE || (bytes[1] != '[' && bytes[1] != 'O')) {
        return 0;
    }
    size_t length = 2 + strspn(bytes + 2, "0123456789;[");
    return length + (bytes[length] != '\0');
}

static size_t printable_length(const char *bytes)
{
    size_t length = 0;
    while ((unsigned char)bytes[length] >= ' ' && bytes[length] != KEY_DELETE) {
        length++;
    }
    return length;
}

static void read_keys(terminal *self)
{
    int64_t pressed_ns = rs_now();
    char bytes[4096];
    bytes[input_read(&self->from, bytes, sizeof bytes - 1)] = '\0';
    for (const char *rest = bytes; *rest;) {
        size_t skipped = sequence_length(rest);
        size_t typed = self->keys.dialog == DIALOG_MESSAGE ? printable_length(rest) : 0;
        if (skipped + typed == 0) {
            press(self, *rest++, pressed_ns);
        } else if (typed > 0) {
            char text[sizeof bytes];
            snprintf(text, sizeof text, "%.*s", (int)typed, rest);
            if (!controls_type(&self->keys, text)) {
                board_notify(&self->link->known, pressed_ns, DRAFT_REFUSAL);
            }
        }
        rest += skipped + typed;
    }
}

void terminal_run(session *link)
{
    const char *kind = getenv("TERM");
    terminal self = {
        .link = link,
        .from = input_open(),
        .keys = {.is_operator = link->chosen->is_operator},
        .can_address = isatty(STDOUT_FILENO) && kind && strcmp(kind, "dumb") != 0,
    };
    while (session_running(link)) {
        /* A job can move to the background and back at any time. */
        int keyboard = self.from.is_terminal ? input_descriptor(&self.from) : -1;
        take_keyboard(&self, keyboard >= 0);
        take_screen(&self, self.can_address && !input_in_background(STDOUT_FILENO));

        for (rs_event event; session_next_event(link, &event);) {
        }
        rs_reading reading = session_read(link, rs_now());
        draw(&self, &reading);
        if (session_wait(link, board_deadline(&link->known, &reading), keyboard)) {
            read_keys(&self);
        }
    }
    give_back(&self);
}
