#include "server/match/match_data.h"

#include "shared/cli/text.h"

#include <string.h>

match_file *match_file_new(void)
{
    match_file *file = g_new0(match_file, 1);
    file->match =
        (rs_match){.size = sizeof file->match, .title = "", .phase_size = sizeof(rs_phase)};
    file->ambiguities = g_ptr_array_new_with_free_func(g_free);
    file->texts = g_string_chunk_new(RS_TITLE_SIZE);
    return file;
}

void match_file_free(match_file *file)
{
    if (!file) {
        return;
    }
    g_clear_pointer(&file->start.zone, g_time_zone_unref);
    g_ptr_array_unref(file->ambiguities);
    g_string_chunk_free(file->texts);
    g_free(file->phases);
    g_free(file);
}

bool match_keep_text(match_file *file, const char *text, size_t size, const char **kept,
                     problem *why)
{
    *kept = g_string_chunk_insert(file->texts, text);
    if (strlen(text) >= size) {
        return problem_set(why, "it is %zu bytes long, and the limit is %zu", strlen(text),
                           size - 1);
    }
    return text_is_utf8(text) || problem_set(why, "it is not UTF-8 text");
}
