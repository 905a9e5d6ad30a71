#include "client/view/controls.h"

#include "client/view/board.h"
#include "shared/cli/command_name.h"
#include "shared/cli/duration.h"
#include "shared/cli/text.h"

#include <ctype.h>
#include <string.h>

#define BIG_STEP_NS   RS_MINUTE
#define SMALL_STEP_NS (10 * RS_SECOND)

static const rs_command NOTHING = {0};

const key_help *controls_help(void)
{
    static const key_help HELP[] = {
        {.keys = "Space", .effect = "Buzz"},
        {.keys = "R  U", .effect = "Ready, not ready"},
        {.keys = "F", .effect = "Full screen", .window_only = true},
        {.keys = "D", .effect = "Clock diagnostics", .window_only = true},
        {.keys = "M", .effect = "Mute", .window_only = true},
        {.keys = "?", .effect = "This list"},
        {.keys = "Esc", .effect = "Back"},
        {.keys = "Q", .effect = "Quit"},
        {.keys = "S", .effect = "Start", .operator_only = true},
        {.keys = "P", .effect = "Pause or resume", .operator_only = true},
        {.keys = "+  -", .effect = "Add or take off 1 min", .operator_only = true},
        {.keys = ">  <", .effect = "Add or take off 10 s", .operator_only = true},
        {.keys = "N", .effect = "Next phase", .operator_only = true},
        {.keys = "T", .effect = "Type a message", .operator_only = true},
        {.keys = "X", .effect = "Reset the match", .operator_only = true},
        {0},
    };
    return HELP;
}

const char *controls_question(const controls *self)
{
    return self->dialog == DIALOG_RESET     ? "Reset the match to its start, on every screen?"
           : self->dialog == DIALOG_MESSAGE ? "Message for every screen"
                                            : NULL;
}

const char *controls_answers(const controls *self)
{
    return self->dialog == DIALOG_RESET     ? "Y resets · any other key cancels"
           : self->dialog == DIALOG_MESSAGE ? "Enter sends · an empty one clears · Esc cancels"
                                            : NULL;
}

bool controls_type(controls *self, const char *text)
{
    if (strlen(self->draft) + strlen(text) >= sizeof self->draft || !text_is_utf8(text)) {
        return false;
    }
    text_append(self->draft, sizeof self->draft, "%s", text);
    return true;
}

static void erase_last_character(char *text)
{
    size_t length = strlen(text);
    while (length > 0 && ((unsigned char)text[--length] & 0xc0) == 0x80) {
    }
    text[length] = '\0';
}

static rs_command press_in_message(controls *self, char key)
{
    if (key == KEY_BACKSPACE) {
        erase_last_character(self->draft);
    } else if (key == KEY_ESCAPE || key == KEY_ENTER) {
        self->dialog = DIALOG_NONE;
    }
    return key == KEY_ENTER ? (rs_command){.type = RS_COMMAND_MESSAGE, .text = self->draft}
                            : NOTHING;
}

static rs_command press_as_operator(controls *self, int key, const rs_reading *reading)
{
    bool paused = reading->state == RS_STATE_PAUSED;
    switch (key) {
    case 's':
        return (rs_command){.type = RS_COMMAND_START};
    case 'p':
        return (rs_command){.type = paused ? RS_COMMAND_RESUME : RS_COMMAND_PAUSE};
    case '+':
    case '=':
        return (rs_command){.type = RS_COMMAND_ADD, .value = BIG_STEP_NS};
    case '-':
        return (rs_command){.type = RS_COMMAND_ADD, .value = -BIG_STEP_NS};
    case '>':
    case '.':
        return (rs_command){.type = RS_COMMAND_ADD, .value = SMALL_STEP_NS};
    case '<':
    case ',':
        return (rs_command){.type = RS_COMMAND_ADD, .value = -SMALL_STEP_NS};
    case 'n':
        /* Only the phase on the screen: should it run out first, the following one is spared. */
        return (rs_command){.type = RS_COMMAND_NEXT, .value = reading->step + 1};
    case 't':
        self->dialog = DIALOG_MESSAGE;
        self->draft[0] = '\0';
        return NOTHING;
    case 'x':
        self->dialog = DIALOG_RESET;
        return NOTHING;
    default:
        return NOTHING;
    }
}

/* Undoes one thing. It never quits, so that one press too many leaves the projector on. */
static void go_back(controls *self)
{
    if (self->dialog != DIALOG_NONE) {
        self->dialog = DIALOG_NONE;
    } else if (self->diagnostics) {
        self->diagnostics = false;
    } else {
        self->fullscreen = false;
    }
}

rs_command controls_press(controls *self, char key, const rs_reading *reading, int64_t pressed_ns)
{
    int letter = tolower((unsigned char)key);
    if (self->dialog == DIALOG_MESSAGE) {
        return press_in_message(self, key);
    }
    if (self->dialog == DIALOG_RESET) {
        self->dialog = DIALOG_NONE;
        return letter == 'y' ? (rs_command){.type = RS_COMMAND_RESET} : NOTHING;
    }
    switch (letter) {
    case ' ':
        return (rs_command){.type = RS_COMMAND_BUZZ, .value = pressed_ns};
    case 'r':
        return (rs_command){.type = RS_COMMAND_READY};
    case 'u':
        return (rs_command){.type = RS_COMMAND_UNREADY};
    case 'f':
        self->fullscreen = !self->fullscreen;
        return NOTHING;
    case 'd':
        self->diagnostics = !self->diagnostics;
        return NOTHING;
    case 'm':
        self->muted = !self->muted;
        return NOTHING;
    case '?':
    case 'h':
        self->dialog = self->dialog == DIALOG_KEYS ? DIALOG_NONE : DIALOG_KEYS;
        return NOTHING;
    case KEY_ESCAPE:
        go_back(self);
        return NOTHING;
    case 'q':
        self->quit = true;
        return NOTHING;
    default:
        return self->is_operator ? press_as_operator(self, letter, reading) : NOTHING;
    }
}

static bool parse_argument(rs_command *command, const char *argument, problem *why)
{
    if (command->type == RS_COMMAND_MESSAGE) {
        command->text = argument;
        return true;
    }
    if (command->type != RS_COMMAND_ADD) {
        return !*argument || problem_set(why, "%s takes no argument", command_name(command->type));
    }
    const char *cause = duration_parse_signed(argument, &command->value);
    return !cause || problem_set(why, "bad duration '%s': %s", argument, cause);
}

bool controls_parse_line(char *line, int64_t read_ns, rs_command *command, problem *why)
{
    for (size_t end = strlen(line); end > 0 && isspace((unsigned char)line[end - 1]); end--) {
        line[end - 1] = '\0';
    }
    char *argument = line + strspn(line, " \t");
    const char *word = strsep(&argument, " \t");
    rs_command_type type = command_named(word);
    *command = (rs_command){.type = type, .value = type == RS_COMMAND_BUZZ ? read_ns : 0};
    if (!type) {
        return !*word || problem_set(why, "unknown command '%s'", word);
    }
    return parse_argument(command, argument ? argument + strspn(argument, " \t") : "", why);
}
