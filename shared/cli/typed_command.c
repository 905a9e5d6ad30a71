#include "shared/cli/typed_command.h"

#include "shared/cli/duration.h"
#include "shared/cli/text.h"
#include "shared/cli/typed.h"
#include "shared/names.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"

rs_command_type typed_command_named(const char *name)
{
    for (rs_command_type type = RS_COMMAND_START; type <= RS_COMMAND_RELOAD; type++) {
        if (type != RS_COMMAND_LIST && strcasecmp(name, command_name(type)) == 0) {
            return type;
        }
    }
    return RS_COMMAND_NONE;
}

/* ---- Arguments ----------------------------------------------------------------------------- */

static bool take_duration(rs_command *command, const char *argument, problem *why)
{
    const char *name = command_name(command->type);
    if (!*argument) {
        return problem_set(why, "%s needs a duration, as in: %s 3m", name, name);
    }
    const char *cause = command->type == RS_COMMAND_ADD
                            ? duration_parse_signed(argument, &command->value)
                            : duration_parse(argument, &command->value);
    if (!cause && command->type == RS_COMMAND_TIMEOUT && command->value < RS_MILLISECOND) {
        cause = "it must be at least 1ms";
    }
    if (cause) {
        return problem_set(why, "%s: bad duration '%s': %s", name, argument, cause);
    }
    problem readings;
    if (duration_is_ambiguous(argument, &readings)) {
        report("%s: %s", name, readings.text);
    }
    return true;
}

static bool take_text(rs_command *command, const char *text, size_t size, problem *why)
{
    const char *name = command_name(command->type);
    command->text = text;
    if (strlen(text) >= size) {
        return problem_set(why, "%s: the text is too long: the limit is %zu bytes", name, size - 1);
    }
    return text_is_utf8(text) || problem_set(why, "%s: the text is not UTF-8", name);
}

/* A first word that is a number is the round, and the rest is the phase. */
static bool take_destination(rs_command *command, const char *argument, problem *why)
{
    typed_skip_blanks(&argument);
    if (!*argument) {
        return problem_set(why, "goto needs a round, a phase or both, as in: goto 3 pairings");
    }
    char word[RS_NAME_SIZE] = "";
    size_t length = strcspn(argument, BLANKS);
    text_append(word, sizeof word, "%.*s", (int)length, argument);
    int64_t round = 0;
    if (typed_number(word, INT64_MIN, INT64_MAX, &round)) {
        if (round < 1 || round > UINT32_MAX) {
            return problem_set(why, "goto: there is no round %s; the first is 1", word);
        }
        command->value = round;
        argument += length;
        typed_skip_blanks(&argument);
    }
    return take_text(command, argument, RS_NAME_SIZE + strlen("#64"), why);
}

static bool take_rounds(rs_command *command, const char *argument, problem *why)
{
    /* A sign would be meant as "so many more", and be taken as "so many in all". */
    return strcasecmp(argument, "endless") == 0 ||
           (*argument != '+' && typed_number(argument, 0, RS_MAX_ROUNDS, &command->value)) ||
           problem_set(why, "rounds needs the number in all, from 1 to %d or 'endless', not '%s'",
                       RS_MAX_ROUNDS, argument);
}

bool typed_command_argument(rs_command *command, const char *argument, problem *why)
{
    if (command->type == RS_COMMAND_PAUSE && *argument) {
        command->type = RS_COMMAND_TIMEOUT;
    }
    switch (command->type) {
    case RS_COMMAND_ADD:
    case RS_COMMAND_SET:
    case RS_COMMAND_TIMEOUT:
        return take_duration(command, argument, why);
    case RS_COMMAND_MESSAGE:
        return take_text(command, argument, RS_TEXT_SIZE, why);
    case RS_COMMAND_GOTO:
        return take_destination(command, argument, why);
    case RS_COMMAND_ROUNDS:
        return take_rounds(command, argument, why);
    default:
        return !*argument || problem_set(why, "%s takes no argument, but has '%s'",
                                         command_name(command->type), argument);
    }
}

/* ---- Lines --------------------------------------------------------------------------------- */

static void trim_end(char *text)
{
    for (size_t end = strlen(text); end > 0 && isspace((unsigned char)text[end - 1]); end--) {
        text[end - 1] = '\0';
    }
}

static const char *take_word(char **rest)
{
    char *word = *rest + strspn(*rest, BLANKS);
    char *end = word + strcspn(word, BLANKS);
    *rest = end + strspn(end, BLANKS);
    *end = '\0';
    return word;
}

static bool cut_all_rooms(char *argument)
{
    char *flag = strstr(argument, TYPED_ALL_ROOMS);
    if (!flag || flag[strlen(TYPED_ALL_ROOMS)]) {
        return false;
    }
    *flag = '\0';
    trim_end(argument);
    return true;
}

bool typed_command_line(char *line, rs_command *command, problem *why)
{
    trim_end(line);
    const char *word = take_word(&line);
    bool all_rooms = strcmp(word, TYPED_ALL_ROOMS) == 0;
    if (all_rooms) {
        word = take_word(&line);
    }
    rs_command_type type = typed_command_named(word);
    all_rooms |= type != RS_COMMAND_MESSAGE && cut_all_rooms(line);
    *command = (rs_command){.size = sizeof *command, .type = type, .all_rooms = all_rooms};
    if (!type) {
        return (!*word && !all_rooms) || problem_set(why, "unknown command '%s'", word);
    }
    return typed_command_argument(command, line, why);
}

command_text typed_command_format(rs_command_type type, int64_t value, const char *text)
{
    command_text out = {""};
    text_append(out.text, sizeof out.text, "%s", command_name(type));
    if (type == RS_COMMAND_ADD || type == RS_COMMAND_SET || type == RS_COMMAND_TIMEOUT) {
        text_append(out.text, sizeof out.text, " %s", duration_format(value).text);
    } else if (type == RS_COMMAND_ROUNDS && value == 0) {
        text_append(out.text, sizeof out.text, " endless");
    } else if (type == RS_COMMAND_ROUNDS || (type == RS_COMMAND_GOTO && value != 0)) {
        text_append(out.text, sizeof out.text, " %" PRId64, value);
    }
    if (type == RS_COMMAND_GOTO && text && *text) {
        text_append(out.text, sizeof out.text, " %s", text);
    }
    return out;
}
