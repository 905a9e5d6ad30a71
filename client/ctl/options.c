#include "client/ctl/options.h"

#include "shared/cli/args.h"
#include "shared/cli/text.h"
#include "shared/cli/typed_command.h"

#include <string.h>
#include <strings.h>

#define COMMANDS                                                                                   \
    "status, rooms, desk, start, pause, resume, next, add, set, goto, back, undo, rounds, "        \
    "finish, reset, reopen, message and reload"

static const char HELP[] =
    "Usage: roundsync-ctl [OPTION]... COMMAND\n"
    "Steers a match. A command takes effect 0.3 s later, on all screens at once.\n"
    "\n"
    "To look:\n"
    "  status          the countdown and the screens\n"
    "  rooms           one line for each room\n"
    "  desk            the link to the operator's page, with the key in it\n"
    "\n"
    "To run the match:\n"
    "  start           go on from a wait, a pause or a hold\n"
    "  pause, resume\n"
    "  pause DUR       a time-out, after which the match resumes by itself\n"
    "  next            end this phase now\n"
    "  message TEXT    show it on every screen; message \"\" clears it\n"
    "  reopen          open the buzzer again, to all but the player who was first\n"
    "  finish          end the match now\n"
    "\n"
    "To correct it:\n"
    "  undo            take back the latest command that moved the match\n"
    "  add [-]DUR      add time to this phase, or take it off\n"
    "  set DUR         set the time left in this phase\n"
    "  back            go to the start of the phase before this one\n"
    "  goto [ROUND] [PHASE]\n"
    "                  go to the start of that phase\n"
    "  rounds N        change the number of rounds\n"
    "  reset           go back to the start of the match\n"
    "  reload          read the match files again\n"
    "\n"
    "Options:\n"
    "  --server HOST[:PORT]   default 127.0.0.1:7340; a pasted link will do\n"
    "  --room NAME            default: the server's first\n"
    "  --all-rooms            give the command to every room, at one instant\n"
    "  --key FILE             default ~/.config/roundsync/operator.key\n"
    "  --json                 print the outcome as JSON\n"
    "  --help, --version\n"
    "\n"
    "DUR is like 90s, 1m30, 1:30, 1h30 or 50 min. It exits 0 once the server has\n"
    "accepted the command, and 1 if it was refused or not answered within 5 s.\n"
    "\n"
    "Examples:\n"
    "  roundsync-ctl add 3m\n"
    "  roundsync-ctl goto 3 pairings\n"
    "  roundsync-ctl --server 192.0.2.7 --key operator.key message \"Pairings are up\"\n";

static ctl_task name_task(const char *word, rs_command_type *type)
{
    if (strcasecmp(word, "status") == 0) {
        return TASK_STATUS;
    }
    if (strcasecmp(word, "desk") == 0) {
        return TASK_DESK;
    }
    *type = typed_command_named(word);
    if (!*type || (*type >= RS_COMMAND_READY && *type <= RS_COMMAND_BUZZ)) {
        args_fail("unknown command '%s'; the commands are " COMMANDS, word);
    }
    return *type == RS_COMMAND_ROOMS ? TASK_ROOMS : TASK_STEER;
}

/* The words after the command are joined, so that `add 3 min` and a message need no quotes. */
static void take_word(ctl_options *options, const args *line, size_t words_before)
{
    if (options->task != TASK_STEER) {
        args_unknown(line);
    }
    const char *space = words_before ? " " : "";
    if (strlen(options->argument) + strlen(space) + strlen(line->word) >= RS_TEXT_SIZE) {
        args_fail("the text is too long: the limit is %d bytes", RS_TEXT_SIZE - 1);
    }
    text_append(options->argument, RS_TEXT_SIZE, "%s%s", space, line->word);
}

static void finish(ctl_options *options, size_t words)
{
    if (!options->task) {
        args_fail("no command; the commands are " COMMANDS);
    }
    if (options->command.type == RS_COMMAND_MESSAGE && words == 0) {
        args_fail("message needs a text; message \"\" clears the screens");
    }
    if (options->command.all_rooms && options->room) {
        args_fail(TYPED_ALL_ROOMS " cannot go with --room");
    }
    problem why;
    if (!typed_command_argument(&options->command, options->argument, &why)) {
        args_fail("%s", why.text);
    }
    options->server =
        args_address(options->server, options->command.all_rooms ? NULL : &options->room);
}

void ctl_options_parse(ctl_options *options, char **argv)
{
    *options = (ctl_options){.server = "127.0.0.1", .command.size = sizeof(rs_command)};
    size_t words = 0;
    for (args line = args_begin(argv, HELP); args_next(&line);) {
        if (args_flag(&line, "--server")) {
            options->server = args_text(&line);
        } else if (args_flag(&line, "--room")) {
            options->room = args_short_text(&line, RS_NAME_SIZE);
        } else if (args_flag(&line, TYPED_ALL_ROOMS)) {
            options->command.all_rooms = true;
        } else if (args_flag(&line, "--key")) {
            options->key = args_text(&line);
        } else if (args_flag(&line, "--json")) {
            options->json = true;
        } else if (!args_operand(&line)) {
            args_unknown(&line);
        } else if (!options->task) {
            options->task = name_task(line.word, &options->command.type);
        } else {
            take_word(options, &line, words++);
        }
    }
    finish(options, words);
}
