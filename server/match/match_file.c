/* inih finds keys and comments. It cuts a section's name at 49 bytes and is silent about a section
 * without keys, so headings are read here, as the lines go by. */
#include "server/match/match_file.h"

#include "server/match/match_builder.h"
#include "server/match/match_quote.h"
#include "server/match/match_text.h"
#include "shared/cli/file.h"

#include <ctype.h>
#include <errno.h>
#include <ini.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct {
    match_builder builder;
    char *value;  /* of the key that inih is reading */
    bool refused; /* by us, not by inih */
} reader;

/* `text` follows the word "phase", and runs to the end of the line. */
static bool read_phase_heading(match_builder *builder, char *text, bool all_capitals)
{
    char *name = match_text_skip_blanks(text);
    bool quoted = match_quote_opens(name);
    char *rest = quoted ? match_quote_remove(name, &builder->cause) : name + strcspn(name, "]");
    if (!rest) {
        return false;
    }
    rest = match_text_skip_blanks(rest);
    if (*rest != ']' || !match_quote_is_comment(rest + 1)) {
        return problem_set(&builder->cause, "write [phase NAME] on a line of its own");
    }
    *rest = '\0';
    for (char *at = name; all_capitals && *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    return match_builder_open_phase(builder, quoted ? name : match_text_trim(name));
}

static bool read_heading(match_builder *builder, char *line)
{
    char *word = match_text_skip_blanks(line + 1);
    char *after = word + strnlen(word, strlen("phase"));
    char *next = match_text_skip_blanks(after);
    if (strncasecmp(word, "phase", strlen("phase")) == 0 && (next > after || *next == ']')) {
        return read_phase_heading(builder, next, strncmp(word, "PHASE", strlen("PHASE")) == 0);
    }
    if (strncasecmp(word, "match", strlen("match")) == 0 && *next == ']') {
        return match_quote_is_comment(next + 1)
                   ? match_builder_open_match(builder)
                   : problem_set(&builder->cause, "write [match] on a line of its own");
    }
    return problem_set(&builder->cause, "unknown section '%s'; write [match] or [phase NAME]",
                       line);
}

static int on_key(void *user, const char *section, const char *name, const char *no_value)
{
    (void)section;
    (void)no_value;
    reader *self = user;
    char key[INI_MAX_LINE];
    snprintf(key, sizeof key, "%s", name);
    self->refused =
        !match_builder_set(&self->builder, match_text_trim(key), match_text_trim(self->value));
    return !self->refused;
}

/* inih is not shown the value. It would cut a long one, and find a comment inside quotes, and only
 * Debian's build of it can be told otherwise. */
static bool read_key_or_comment(reader *self, char *line)
{
    size_t length = strcspn(line, "=:");
    length += line[length] != '\0';
    self->value = line + length;

    char start[INI_MAX_LINE - sizeof "\r\n"];
    snprintf(start, sizeof start, "%.*s", (int)length, line);
    if (ini_parse_string(start, on_key, self) != 0 && !self->refused) {
        return problem_set(&self->builder.cause,
                           "write 'key = value', a [section], or a comment that starts with ;");
    }
    return !self->refused;
}

static bool read_line(reader *self, char *line)
{
    self->builder.line++;
    if (strlen(line) > MATCH_FILE_MAX_LINE) {
        return problem_set(&self->builder.cause, "the line is %zu bytes long, and the limit is %d",
                           strlen(line), MATCH_FILE_MAX_LINE);
    }
    line = match_text_trim(line);
    return *line == '[' ? read_heading(&self->builder, line) : read_key_or_comment(self, line);
}

static bool read_lines(reader *self, char *unread)
{
    while (unread) {
        if (!read_line(self, strsep(&unread, "\n"))) {
            return false;
        }
    }
    return true;
}

static bool read_match(reader *self, const char *bytes, size_t length)
{
    match_builder *builder = &self->builder;
    char *text = match_text_decode(bytes, length, &builder->line, &builder->cause);
    bool read = text && read_lines(self, text) && match_builder_finish(builder);
    free(text);
    return read;
}

static match_file *refuse_file(const char *path, int error, problem *why)
{
    if (error == EFBIG) {
        problem_set(why, "%s: the file is larger than the limit of %zu bytes", path,
                    MATCH_FILE_MAX_SIZE);
    } else {
        problem_set(why, "%s: %s", path, strerror(error));
    }
    return NULL;
}

match_file *match_file_parse(const char *path, const char *bytes, size_t length, problem *why)
{
    if (length > MATCH_FILE_MAX_SIZE) {
        return refuse_file(path, EFBIG, why);
    }
    match_file *file = match_file_new();
    reader self = {.builder = {.file = file, .path = path}};
    if (read_match(&self, bytes, length)) {
        return file;
    }
    match_file_free(file);
    if (self.builder.line) {
        problem_set(why, "%s:%u: %s", path, self.builder.line, self.builder.cause.text);
    } else {
        problem_set(why, "%s: %s", path, self.builder.cause.text);
    }
    return NULL;
}

match_file *match_file_load(const char *path, problem *why)
{
    size_t length = 0;
    char *bytes = file_read(path, MATCH_FILE_MAX_SIZE, &length);
    if (!bytes) {
        return refuse_file(path, errno, why);
    }
    match_file *file = match_file_parse(path, bytes, length, why);
    free(bytes);
    return file;
}
