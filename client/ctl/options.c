#include "client/ctl/options.h"

#include "shared/cli/args.h"
#include "shared/cli/command_name.h"
#include "shared/cli/duration.h"
#include "shared/cli/text.h"

#include <string.h>
#include <strings.h>

#define COMMANDS "status, start, pause, resume, add, next, reset and message"

static const char HELP[] =
    "Usage: roundsync-ctl [OPTION]... COMMAND\n"
    "Steers a match. A command takes effect 0.3 s later, on all screens at once.\n"
    "\n"
    "Commands:\n"
    "  status          show the countdown and the screens\n"
    "  start           go on from a wait, a pause or a hold\n"
    "  pause, resume\n"
    "  add [-]DUR      add time to this phase, or take it off\n"
    "  next            end this phase now\n"
    "  reset           go back to the start of the match\n"
    "  message TEXT    show it on every screen; message \"\" clears it\n"
    "\n"
    "Options:\n"
    "  --server HOST[:PORT]   default 127.0.0.1:7340\n"
    "  --room NAME            default: the server's first\n"
    "  --key FILE             default ~/.config/roundsync/operator.key\n"
    "  --json                 print the outcome as JSON\n"
    "  --help, --version\n"
    "\n"
    "It exits 0 once the server has accepted the command, and 1 if the server\n"
    "refused it or did not answer within 5 s.\n"
    "\n"
    "Examples:\n"
    "  roundsync-ctl add 3m\n"
    "  roundsync-ctl --server 192.0.2.7 --key operator.key message \"Pairings are up\"\n";

static rs_command_type name_command(const char *word)
{
    rs_command_type type = strcasecmp(word, "status") == 0 ? RS_COMMAND_LIST : command_named(word);
    if (!type || (type > RS_COMMAND_MESSAGE && type != RS_COMMAND_LIST)) {
        args_fail("unknown command '%s'; the commands are " COMMANDS, word);
    }
    return type;
}

/* The words after the command are joined, so that `add 3 min` and a message need no quotes. */
static void take_word(ctl_options *options, const args *line, size_t words_before)
{
    if (options->command != RS_COMMAND_ADD && options->command != RS_COMMAND_MESSAGE) {
        args_unknown(line);
    }
    const char *space = words_before ? " " : "";
    if (strlen(options->text) + strlen(space) + strlen(line->word) >= sizeof options->text) {
        args_fail("the text is too long: the limit is %d bytes", RS_TEXT_SIZE - 1);
    }
    text_append(options->text, sizeof options->text, "%s%s", space, line->word);
}

static void finish(ctl_options *options, size_t words)
{
    if (!options->command) {
        args_fail("no command; the commands are " COMMANDS);
    }
    if (options->command == RS_COMMAND_ADD) {
        const char *cause = duration_parse_signed(options->text, &options->value);
        if (cause) {
            args_fail("add: bad duration '%s': %s", options->text, cause);
        }
        options->text[0] = '\0';
    }
    if (options->command == RS_COMMAND_MESSAGE && words == 0) {
        args_fail("message needs a text; message \"\" clears the screens");
    }
    if (!text_is_utf8(options->text)) {
        args_fail("the message is not UTF-8 text");
    }
}

ctl_options ctl_options_parse(char **argv)
{
    ctl_options options = {.server = "127.0.0.1"};
    size_t words = 0;
    for (args line = args_begin(argv, HELP); args_next(&line);) {
        if (args_flag(&line, "--server")) {
            options.server = args_text(&line);
        } else if (args_flag(&line, "--room")) {
            options.room = args_short_text(&line, RS_NAME_SIZE);
        } else if (args_flag(&line, "--key")) {
            options.key = args_text(&line);
        } else if (args_flag(&line, "--json")) {
            options.json = true;
        } else if (!args_operand(&line)) {
            args_unknown(&line);
        } else if (!options.command) {
            options.command = name_command(line.word);
        } else {
            take_word(&options, &line, words++);
        }
    }
    finish(&options, words);
    return options;
}
