#include "server/app/matches.h"

#include "server/match/match_print.h"
#include "shared/os/clock.h"

#include <dirent.h>
#include <errno.h>
#include <fnmatch.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

#define FARTHEST_START_NS (RS_HOUR * 24 * 365 * 30)

static match_file *match_from_flags(const server_options *options)
{
    const rs_phase phases[] = {
        {.name = "warmup", .label = "Warm-up", .length_ns = options->warmup_ns, .once = true},
        {.name = "round", .length_ns = options->round_ns, .buzzer = options->buzzer},
        {.name = "break", .length_ns = options->break_ns, .between = options->round_ns > 0},
    };
    match_file *file = match_file_new();
    file->match.room = "main";
    file->match.rounds = options->rounds;
    file->match.phases = file->phases = g_new(rs_phase, G_N_ELEMENTS(phases));
    for (size_t i = 0; i < G_N_ELEMENTS(phases); i++) {
        if (phases[i].length_ns > 0) {
            file->phases[file->match.phase_count++] = phases[i];
        }
    }
    return file;
}

/* ---- Finding the files --------------------------------------------------------------------- */

/* Editors begin their locks and backups with one of these signs, or change the ending. */
static int is_match_file(const struct dirent *entry)
{
    return fnmatch("[!.#~]*.ini", entry->d_name, FNM_CASEFOLD) == 0;
}

static bool add_paths(GPtrArray *paths, const char *config, problem *why)
{
    struct dirent **entries = NULL;
    int count = scandir(config, &entries, is_match_file, alphasort);
    if (count < 0 && errno == ENOTDIR) {
        g_ptr_array_add(paths, g_strdup(config));
        return true;
    }
    if (count < 0) {
        return problem_set(why, "%s: %s", config, strerror(errno));
    }
    for (int i = 0; i < count; i++) {
        g_ptr_array_add(paths, g_build_filename(config, entries[i]->d_name, NULL));
        free(entries[i]);
    }
    free(entries);
    return count > 0 || problem_set(why, "%s: the folder holds no *.ini file", config);
}

static bool find_paths(GPtrArray *paths, const server_options *options, problem *why)
{
    for (size_t i = 0; i < options->config_count; i++) {
        if (!add_paths(paths, options->configs[i], why)) {
            return false;
        }
        if (paths->len > MOST_ROOMS) {
            return problem_set(why, "%s: too many rooms: the limit is %d", options->configs[i],
                               MOST_ROOMS);
        }
    }
    return true;
}

/* ---- Reading them -------------------------------------------------------------------------- */

static bool check_start(const match_file *file, problem *why)
{
    int64_t now_ns = clock_read(CLOCK_REALTIME);
    return file->match.start != RS_START_AT ||
           imaxabs(start_time_choose(&file->start, &file->match, now_ns) - now_ns) <
               FARTHEST_START_NS ||
           problem_set(why, "%s: start: it is over 30 years from the date on this machine's clock",
                       file->start_source);
}

static bool add_file(GPtrArray *files, GHashTable *path_of_room, char *path, problem *why)
{
    match_file *file = match_file_load(path, why);
    if (!file) {
        return false;
    }
    g_ptr_array_add(files, file);
    const char *earlier = g_hash_table_lookup(path_of_room, file->match.room);
    if (earlier) {
        return problem_set(why, "%s: the room '%s' is already taken by %s", file->room_source,
                           file->match.room, earlier);
    }
    g_hash_table_insert(path_of_room, (char *)file->match.room, path);
    return check_start(file, why);
}

static void free_file(void *file)
{
    match_file_free(file);
}

GPtrArray *matches_load(const server_options *options, problem *why)
{
    GPtrArray *files = g_ptr_array_new_with_free_func(free_file);
    GPtrArray *paths = g_ptr_array_new_with_free_func(g_free);
    GHashTable *path_of_room = g_hash_table_new(g_str_hash, g_str_equal);
    bool loaded = find_paths(paths, options, why);
    for (unsigned i = 0; loaded && i < paths->len; i++) {
        loaded = add_file(files, path_of_room, paths->pdata[i], why);
    }
    if (options->config_count == 0) {
        g_ptr_array_add(files, match_from_flags(options));
    }
    g_hash_table_unref(path_of_room);
    g_ptr_array_unref(paths);
    if (!loaded) {
        g_clear_pointer(&files, g_ptr_array_unref);
    }
    return files;
}

void matches_print(const GPtrArray *files)
{
    for (unsigned i = 0; i < files->len; i++) {
        const match_file *file = files->pdata[i];
        fputs(i ? "\n" : "", stdout);
        match_print(stdout, file, clock_read(CLOCK_REALTIME));
        for (unsigned j = 0; j < file->ambiguities->len; j++) {
            report("%s", (const char *)file->ambiguities->pdata[j]);
        }
    }
}

void matches_tell_ambiguities(const GPtrArray *files, journal *log)
{
    for (unsigned i = 0; i < files->len; i++) {
        const match_file *file = files->pdata[i];
        for (unsigned j = 0; j < file->ambiguities->len; j++) {
            journal_warn(log, "%s", (const char *)file->ambiguities->pdata[j]);
        }
    }
}
