#include "server/match/match_print.h"

#include "server/match/match_text.h"
#include "server/match/match_value.h"
#include "shared/cli/duration.h"
#include "shared/cli/json_event.h"
#include "shared/cli/text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static bool needs_quotes(const char *text)
{
    char shown[TEXT_ESCAPED_SIZE(RS_LABEL_SIZE)];
    return match_value_is_quoted(text) || strpbrk(text, ";#]") ||
           strcmp(match_text_trim(text_escape(shown, sizeof shown, text)), text) != 0;
}

static void print_text(FILE *out, const char *before, const char *text, const char *after)
{
    if (!needs_quotes(text)) {
        fprintf(out, "%s%s%s\n", before, text, after);
        return;
    }
    char *list = json_line(json_pack("[s]", text));
    if (list) {
        fprintf(out, "%s%.*s%s\n", before, (int)(strlen(list) - strlen("[]")), list + 1, after);
    }
    free(list);
}

static void print_start(FILE *out, rs_start start, int64_t of_day_ns)
{
    if (start != RS_START_AT) {
        fprintf(out, "start = %s\n", match_value_start_name(start));
        return;
    }
    int seconds = (int)(of_day_ns / RS_SECOND);
    fprintf(out, "start = %02d:%02d", seconds / 3600, seconds / 60 % 60);
    if (seconds % 60) {
        fprintf(out, ":%02d", seconds % 60);
    }
    fputc('\n', out);
}

static void print_phase(FILE *out, const rs_phase *phase)
{
    print_text(out, "\n[phase ", phase->name, "]");
    if (phase->label) {
        print_text(out, "label = ", phase->label, "");
    }
    fprintf(out, "length = %s\n", duration_format(phase->length_ns).text);
    for (size_t i = 0; i < RS_MAX_WARNINGS && phase->warn_ns[i]; i++) {
        fprintf(out, "%s%s", i ? ", " : "warn = ", duration_format(phase->warn_ns[i]).text);
    }
    fputs(phase->warn_ns[0] ? "\n" : "", out);
    fprintf(out, "end = %s\n", match_value_end_name(phase->end));
    fputs(phase->once ? "once = yes\n" : "", out);
    fputs(phase->between ? "between = yes\n" : "", out);
    fputs(phase->buzzer ? "buzzer = yes\n" : "", out);
}

void match_print(FILE *out, const rs_match *match, int64_t start_of_day_ns)
{
    print_text(out, "[match]\nroom = ", match->room ? match->room : "main", "");
    if (match->title && *match->title) {
        print_text(out, "title = ", match->title, "");
    }
    fprintf(out, "rounds = %" PRIu32 "%s\n", match->rounds, match->rounds ? "" : " ; endless");
    print_start(out, match->start, start_of_day_ns);
    if (match->min_players) {
        fprintf(out, "min_players = %" PRIu32 "\n", match->min_players);
    }
    for (size_t i = 0; i < match->phase_count; i++) {
        print_phase(out, &match->phases[i]);
    }
}
