/* Turns keys and typed lines into commands, the same for every output. Pure. */
#ifndef CLIENT_VIEW_CONTROLS_H
#define CLIENT_VIEW_CONTROLS_H

#include "roundsync.h"
#include "shared/cli/report.h"

/* Other keys are their ASCII characters. */
#define KEY_ENTER     '\r'
#define KEY_ESCAPE    '\x1b'
#define KEY_BACKSPACE '\b'

typedef enum {
    DIALOG_NONE,
    DIALOG_KEYS,
    DIALOG_RESET,
    DIALOG_MESSAGE
} dialog_kind;

/* Start from zeros, with the first four fields as the flags set them. */
typedef struct {
    bool is_operator;
    bool fullscreen;
    bool diagnostics;
    bool muted;
    bool quit;
    dialog_kind dialog;
    char draft[RS_TEXT_SIZE]; /* the message being typed */
} controls;

/* Returns the command to send, which has type 0 if there is none. Its text points into `self`. */
rs_command controls_press(controls *self, char key, const rs_reading *reading, int64_t pressed_ns);

/* Adds to the draft. False, with nothing added, for the reason in DRAFT_REFUSAL. */
#define DRAFT_REFUSAL "A message is UTF-8 text of at most 511 bytes"
bool controls_type(controls *self, const char *text);

/* What the open dialog asks, and how to answer; both null unless it is a question. */
const char *controls_question(const controls *self);
const char *controls_answers(const controls *self);

typedef struct {
    const char *keys;
    const char *effect;
    bool window_only;
    bool operator_only;
} key_help;

/* Ends with a null `keys`. */
const key_help *controls_help(void);

/* Reads a line such as "buzz" or "add -30s". A blank one gives type 0. The command's text points
 * into `line`. */
bool controls_parse_line(char *line, int64_t read_ns, rs_command *command, problem *why);

#endif
