#include "server/match/match_builder.h"

#include "server/match/match_value.h"
#include "shared/cli/duration.h"
#include "shared/cli/text.h"

#include <ctype.h>
#include <limits.h>
#include <string.h>
#include <strings.h>

static const struct {
    const char *name;
    bool of_phase;
    bool free_text;
    bool may_be_empty;
} KEYS[MATCH_KEY_COUNT] = {
    [MATCH_KEY_ROOM] = {.name = "room"},
    [MATCH_KEY_TITLE] = {.name = "title", .free_text = true, .may_be_empty = true},
    [MATCH_KEY_ROUNDS] = {.name = "rounds"},
    [MATCH_KEY_START] = {.name = "start"},
    [MATCH_KEY_MIN_PLAYERS] = {.name = "min_players"},
    [MATCH_KEY_LABEL] = {.name = "label", .of_phase = true, .free_text = true},
    [MATCH_KEY_LENGTH] = {.name = "length", .of_phase = true},
    [MATCH_KEY_WARN] = {.name = "warn", .of_phase = true, .may_be_empty = true},
    [MATCH_KEY_END] = {.name = "end", .of_phase = true},
    [MATCH_KEY_ONCE] = {.name = "once", .of_phase = true},
    [MATCH_KEY_BETWEEN] = {.name = "between", .of_phase = true},
    [MATCH_KEY_BUZZER] = {.name = "buzzer", .of_phase = true},
};

/* Moves the blame to an earlier line, and returns where to write the cause. */
static problem *blame(match_builder *self, unsigned line)
{
    self->line = line;
    return &self->cause;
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
    return check_order(self, index);
}

static bool close_section(match_builder *self)
{
    if (self->phase && !check_phase(self)) {
        return false;
    }
    self->phase = NULL;
    memset(self->key_lines, 0, sizeof self->key_lines);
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
static void name_phase(match_file *file, size_t index, const char *written)
{
    char *name = file->names[index];
    for (char *at = name; *at; at++) {
        *at = (char)tolower((unsigned char)*at);
    }
    file->phases[index].name = name;
    if (strcmp(name + 1, written + 1) != 0) {
        text_append(file->labels[index], RS_LABEL_SIZE, "%s", written);
        file->labels[index][0] = (char)toupper((unsigned char)written[0]);
        file->phases[index].label = file->labels[index];
    }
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
    if (!match_value_text(name, file->names[index], RS_NAME_SIZE, &why)) {
        return problem_set(&self->cause, "the phase's name: %s", why.text);
    }
    for (size_t i = 0; i < index; i++) {
        if (strcasecmp(file->names[i], name) == 0) {
            return problem_set(&self->cause,
                               "[phase %s] is already on line %u; give this one another name", name,
                               self->phase_lines[i]);
        }
    }
    name_phase(file, index, name);
    self->phase = &file->phases[file->match.phase_count++];
    self->phase_lines[index] = self->line;
    return true;
}

/* ---- Keys ---------------------------------------------------------------------------------- */

static bool set_match_key(match_file *file, match_key key, const char *value, problem *why)
{
    rs_match *match = &file->match;
    switch (key) {
    case MATCH_KEY_ROOM:
        return match_value_text(value, file->room, sizeof file->room, why);
    case MATCH_KEY_TITLE:
        return match_value_text(value, file->title, sizeof file->title, why);
    case MATCH_KEY_ROUNDS:
        return match_value_count(value, 0, RS_MAX_ROUNDS, &match->rounds, why);
    case MATCH_KEY_START:
        return match_value_start(value, &match->start, &file->start_of_day_ns, why);
    default:
        return match_value_count(value, 1, MATCH_FILE_MAX_PLAYERS, &match->min_players, why);
    }
}

static bool set_phase_key(match_builder *self, match_key key, char *value, problem *why)
{
    rs_phase *phase = self->phase;
    char *label = self->file->labels[phase - self->file->phases];
    switch (key) {
    case MATCH_KEY_LABEL:
        phase->label = label;
        return match_value_text(value, label, RS_LABEL_SIZE, why);
    case MATCH_KEY_LENGTH:
        return match_value_duration(value, &phase->length_ns, why);
    case MATCH_KEY_WARN:
        return match_value_warnings(value, phase->warn_ns, why);
    case MATCH_KEY_END:
        return match_value_end(value, &phase->end, why);
    case MATCH_KEY_ONCE:
        return match_value_flag(value, &phase->once, why);
    case MATCH_KEY_BETWEEN:
        return match_value_flag(value, &phase->between, why);
    default:
        return match_value_flag(value, &phase->buzzer, why);
    }
}

static bool set_key(match_builder *self, match_key key, char *value, problem *why)
{
    if (self->key_lines[key]) {
        return problem_set(why, "it is already set on line %u", self->key_lines[key]);
    }
    self->key_lines[key] = self->line;
    if (!match_value_unwrap(value, KEYS[key].free_text, why)) {
        return false;
    }
    if (!*value && !KEYS[key].may_be_empty) {
        return problem_set(why, "the value is missing");
    }
    return self->phase ? set_phase_key(self, key, value, why)
                       : set_match_key(self->file, key, value, why);
}

static bool refuse_unknown_key(match_builder *self, const char *name)
{
    bool in_phase = self->phase != NULL;
    char known[128] = "";
    for (match_key key = 0; key < MATCH_KEY_COUNT; key++) {
        if (KEYS[key].of_phase == in_phase) {
            text_append(known, sizeof known, "%s%s", *known ? ", " : "", KEYS[key].name);
        }
    }
    return problem_set(&self->cause, "unknown key '%s'; %s takes %s", name,
                       in_phase ? "a phase" : "[match]", known);
}

bool match_builder_set(match_builder *self, const char *name, char *value)
{
    match_key key = 0;
    while (key < MATCH_KEY_COUNT && strcasecmp(KEYS[key].name, name) != 0) {
        key++;
    }
    if (key == MATCH_KEY_COUNT) {
        return refuse_unknown_key(self, name);
    }
    bool in_match = self->match_line && !self->phase;
    if (KEYS[key].of_phase ? !self->phase : !in_match) {
        return problem_set(&self->cause, "'%s' belongs under %s", name,
                           KEYS[key].of_phase ? "[phase NAME]" : "[match]");
    }
    problem why;
    return set_key(self, key, value, &why) ||
           problem_set(&self->cause, "%s: %s", KEYS[key].name, why.text);
}

/* ---- The whole match ----------------------------------------------------------------------- */

static bool name_room_after(match_builder *self, const char *path)
{
    char name[PATH_MAX] = "";
    text_append(name, sizeof name, "%s", basename(path));
    char *extension = strrchr(name, '.');
    if (extension && extension != name) {
        *extension = '\0';
    }
    problem why;
    return match_value_text(name, self->file->room, sizeof self->file->room, &why) ||
           problem_set(blame(self, 0),
                       "the file's name cannot be the room's (%s); set 'room' under [match]",
                       why.text);
}

bool match_builder_finish(match_builder *self, const char *path)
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
    file->match.size = sizeof file->match;
    file->match.room = file->room;
    file->match.title = file->title;
    file->match.phases = file->phases;
    file->match.phase_size = sizeof(rs_phase);
    return *file->room || name_room_after(self, path);
}
