#include "server/match/match_builder.h"

#include "shared/cli/duration.h"
#include "shared/cli/text.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

/* Moves the blame to an earlier line, and returns where to write the cause. */
static problem *blame(match_builder *self, unsigned line)
{
    self->line = line;
    return &self->cause;
}

static const char *keep_source(match_builder *self, unsigned line)
{
    char source[PATH_MAX];
    char valid[RS_TITLE_SIZE]; /* a path need not be UTF-8; the cause needs room too */
    size_t length = strlen(self->path);
    snprintf(source, sizeof source, line ? "%s:%u" : "%s",
             length < sizeof valid / 2 ? self->path : basename(self->path), line);
    return g_string_chunk_insert(self->file->texts, text_escape(valid, sizeof valid, source));
}

/* ---- Sections ------------------------------------------------------------------------------ */

static bool check_order(match_builder *self, size_t index)
{
    const rs_phase *phase = &self->file->phases[index];
    if (phase->once && phase->between) {
        return problem_set(blame(self, self->key_lines[MATCH_KEY_BETWEEN]),
                           "a phase cannot be both 'once' and 'between'");
    }
    if (index == 0) {
        return true;
    }
    const rs_phase *before = phase - 1;
    if (phase->once && !before->once) {
        return problem_set(blame(self, self->key_lines[MATCH_KEY_ONCE]),
                           "'once' phases come first; move [phase %s] above [phase %s]",
                           phase->name, before->name);
    }
    if (before->between && !phase->between) {
        return problem_set(blame(self, self->phase_lines[index]),
                           "'between' phases come last; move [phase %s] above [phase %s]",
                           phase->name, before->name);
    }
    return true;
}

static bool check_phase(match_builder *self)
{
    const rs_phase *phase = self->phase;
    size_t index = (size_t)(phase - self->file->phases);
    if (phase->length_ns == 0) {
        return problem_set(blame(self, self->phase_lines[index]),
                           "[phase %s] has no length; add a line like 'length = 5m'", phase->name);
    }
    if (phase->warn_ns[0] >= phase->length_ns) {
        return problem_set(blame(self, self->key_lines[MATCH_KEY_WARN]),
                           "warn: %s must be shorter than the phase, which lasts %s",
                           duration_format(phase->warn_ns[0]).text,
                           duration_format(phase->length_ns).text);
    }
    if (phase->lockout_ns && !phase->buzzer) {
        return problem_set(blame(self, self->key_lines[MATCH_KEY_LOCKOUT]),
                           "'lockout' belongs in the phase that has 'buzzer = yes'");
    }
    return check_order(self, index);
}

static bool close_section(match_builder *self)
{
    if (self->phase && !check_phase(self)) {
        return false;
    }
    self->phase = NULL;
    for (match_key key = MATCH_FIRST_PHASE_KEY; key < MATCH_KEY_COUNT; key++) {
        self->key_lines[key] = 0;
    }
    return true;
}

bool match_builder_open_match(match_builder *self)
{
    if (!close_section(self)) {
        return false;
    }
    if (self->match_line) {
        return problem_set(&self->cause,
                           "[match] is already on line %u; each match needs a file of its own",
                           self->match_line);
    }
    self->match_line = self->line;
    return true;
}

/* Scripts see the name in lower case. Screens still show "Group B" as it was written. */
static bool name_phase(match_file *file, rs_phase *phase, const char *written, problem *why)
{
    char *name = g_ascii_strdown(written, -1);
    bool kept = match_keep_text(file, name, RS_NAME_SIZE, &phase->name, why);
    if (strcmp(name + 1, written + 1) != 0) {
        char *label = g_string_chunk_insert(file->texts, written);
        label[0] = g_ascii_toupper(label[0]);
        phase->label = label;
    }
    g_free(name);
    return kept;
}

bool match_builder_open_phase(match_builder *self, const char *name)
{
    match_file *file = self->file;
    size_t index = file->match.phase_count;
    problem why;
    if (!close_section(self)) {
        return false;
    }
    if (index == RS_MAX_PHASES) {
        return problem_set(&self->cause, "the limit is %d phases", RS_MAX_PHASES);
    }
    if (!*name) {
        return problem_set(&self->cause, "the phase needs a name, as in [phase round]");
    }
    file->phases = g_renew(rs_phase, file->phases, ++file->match.phase_count);
    self->phase = &file->phases[index];
    *self->phase = (rs_phase){0};
    self->phase_lines[index] = self->line;
    return name_phase(file, self->phase, name, &why) ||
           problem_set(&self->cause, "the phase's name: %s", why.text);
}

/* ---- Keys ---------------------------------------------------------------------------------- */

static bool set_key(match_builder *self, match_key key, char *value)
{
    const char *name = match_key_name(key);
    if (self->key_lines[key]) {
        return problem_set(&self->cause, "%s: it is already set on line %u", name,
                           self->key_lines[key]);
    }
    self->key_lines[key] = self->line;
    problem why = {""};
    if (!match_key_set(self->file, self->phase, key, value, &why)) {
        return problem_set(&self->cause, "%s: %s", name, why.text);
    }
    if (why.text[0]) {
        g_ptr_array_add(self->file->ambiguities,
                        g_strdup_printf("%s:%u: %s: %s", self->path, self->line, name, why.text));
    }
    return true;
}

static bool refuse_unknown_key(match_builder *self, const char *name)
{
    bool in_phase = self->phase != NULL;
    char known[128] = "";
    for (match_key key = 0; key < MATCH_KEY_COUNT; key++) {
        if ((key >= MATCH_FIRST_PHASE_KEY) == in_phase) {
            text_append(known, sizeof known, "%s%s", *known ? ", " : "", match_key_name(key));
        }
    }
    return problem_set(&self->cause, "unknown key '%s'; %s takes %s", name,
                       in_phase ? "a phase" : "[match]", known);
}

bool match_builder_set(match_builder *self, const char *name, char *value)
{
    match_key key = match_key_named(name);
    if (key == MATCH_KEY_COUNT) {
        return refuse_unknown_key(self, name);
    }
    bool of_phase = key >= MATCH_FIRST_PHASE_KEY;
    bool in_match = self->match_line && !self->phase;
    if (of_phase ? !self->phase : !in_match) {
        return problem_set(&self->cause, "'%s' belongs under %s", name,
                           of_phase ? "[phase NAME]" : "[match]");
    }
    return set_key(self, key, value);
}

/* ---- The whole match ----------------------------------------------------------------------- */

static bool name_room_after_path(match_builder *self)
{
    char name[PATH_MAX] = "";
    text_append(name, sizeof name, "%s", basename(self->path));
    char *extension = strrchr(name, '.');
    if (extension && extension != name) {
        *extension = '\0';
    }
    problem why;
    return match_keep_text(self->file, name, RS_NAME_SIZE, &self->file->match.room, &why) ||
           problem_set(blame(self, 0),
                       "the file's name cannot be the room's (%s); set 'room' under [match]",
                       why.text);
}

static bool find_zone(match_builder *self)
{
    match_file *file = self->file;
    unsigned line = self->key_lines[MATCH_KEY_START];
    file->start_source = keep_source(self, line);
    if (!file->start.zone) {
        file->start.zone = start_time_zone(NULL, blame(self, line));
    }
    return file->start.zone != NULL;
}

bool match_builder_finish(match_builder *self)
{
    match_file *file = self->file;
    if (!close_section(self)) {
        return false;
    }
    if (file->match.phase_count == 0) {
        return problem_set(blame(self, self->match_line),
                           "the match has no phase; add [phase round] with a length");
    }
    if (file->phases[0].between) {
        return problem_set(blame(self, self->phase_lines[0]),
                           "the match needs a phase that is not 'between'");
    }
    size_t last = file->match.phase_count - 1;
    if (file->phases[last].once && file->match.rounds > 1) {
        return problem_set(blame(self, self->phase_lines[last]),
                           "every phase is 'once', so none is left for the rounds");
    }
    file->match.phases = file->phases;
    file->room_source = keep_source(self, self->key_lines[MATCH_KEY_ROOM]);
    file->match.source = keep_source(self, self->phase_lines[0]);
    return (file->match.start != RS_START_AT || find_zone(self)) &&
           (file->match.room || name_room_after_path(self));
}
