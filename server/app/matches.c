#include "server/app/matches.h"

#include "server/match/match_print.h"
#include "server/match/time_of_day.h"

#include <stdlib.h>
#include <string.h>

static match_file *match_from_flags(const server_options *options, problem *why)
{
    const rs_phase phases[] = {
        {.name = "warmup", .label = "Warm-up", .length_ns = options->warmup_ns, .once = true},
        {.name = "round", .length_ns = options->round_ns, .buzzer = options->buzzer},
        {.name = "break", .length_ns = options->break_ns, .between = options->round_ns > 0},
    };
    match_file *file = calloc(1, sizeof *file);
    if (!file) {
        problem_set(why, "%s", rs_strerror(RS_ERR_MEMORY));
        return NULL;
    }
    file->match = (rs_match){.size = sizeof file->match,
                             .room = "main",
                             .title = "",
                             .phases = file->phases,
                             .phase_size = sizeof(rs_phase),
                             .rounds = options->rounds};
    for (size_t i = 0; i < sizeof phases / sizeof phases[0]; i++) {
        if (phases[i].length_ns > 0) {
            file->phases[file->match.phase_count++] = phases[i];
        }
    }
    return file;
}

bool matches_load(matches *self, const server_options *options, problem *why)
{
    *self = (matches){0};
    if (options->config_count == 0) {
        self->files[self->count++] = match_from_flags(options, why);
        return self->files[0] != NULL;
    }
    for (size_t i = 0; i < options->config_count; i++) {
        const match_file *file = self->files[self->count++] =
            match_file_load(options->configs[i], why);
        if (!file) {
            return false;
        }
        for (size_t earlier = 0; earlier < i; earlier++) {
            if (strcmp(self->files[earlier]->match.room, file->match.room) == 0) {
                return problem_set(why, "%s: the room '%s' is already taken by %s",
                                   options->configs[i], file->match.room,
                                   options->configs[earlier]);
            }
        }
    }
    return true;
}

void matches_free(matches *self)
{
    while (self->count > 0) {
        free(self->files[--self->count]);
    }
}

void matches_print(const matches *self)
{
    for (size_t i = 0; i < self->count; i++) {
        fputs(i ? "\n" : "", stdout);
        match_print(stdout, &self->files[i]->match, self->files[i]->start_of_day_ns);
    }
}

rs_result matches_open_rooms(const matches *self, rs_authority *authority, int64_t wall_ns)
{
    rs_result result = RS_OK;
    for (size_t i = 0; i < self->count && result == RS_OK; i++) {
        rs_match match = self->files[i]->match;
        if (match.start == RS_START_AT) {
            match.start_ns = time_of_day_start(&match, self->files[i]->start_of_day_ns, wall_ns);
        }
        result = rs_authority_add_room(authority, &match);
    }
    return result;
}
