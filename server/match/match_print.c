#include "server/match/match_print.h"

#include "server/match/match_quote.h"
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
    char shown[TEXT_ESCAPED_SIZE(RS_TITLE_SIZE)];
    return match_quote_opens(text) || strpbrk(text, ";#]") ||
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

static void print_start(FILE *out, const match_file *file, int64_t wall_ns)
{
    if (file->match.start == RS_START_AT) {
        int64_t start_ns = start_time_choose(&file->start, &file->match, wall_ns);
        start_text words = start_time_in_words(&file->start, start_ns);
        char shown[TEXT_ESCAPED_SIZE(sizeof words)];
        fprintf(out, "; %s%s\nstart = %s\n", text_escape(shown, sizeof shown, words.text),
                start_ns < wall_ns ? ", which has passed" : "",
                time_of_day_format(file->start.when).text);
    } else {
        fprintf(out, "start = %s\n", match_value_start_name(file->match.start));
    }
    if (file->zone) {
        fprintf(out, "zone = %s\n", file->zone);
    }
}

static void print_in_words(FILE *out, const rs_phase *phase)
{
    static const char *const ENDS[] = {[RS_END_ADVANCE] = "",
                                       [RS_END_HOLD] = ", then it waits for the operator",
                                       [RS_END_OVERTIME] = ", then overtime"};
    fprintf(out, "\n; %s%s", duration_in_words(phase->length_ns).text, ENDS[phase->end]);
    for (size_t i = 0; i < RS_MAX_WARNINGS && phase->warn_ns[i]; i++) {
        fprintf(out, "%s%s", i ? ", " : "; warns at ", duration_in_words(phase->warn_ns[i]).text);
    }
    fputc('\n', out);
}

static void print_phase(FILE *out, const rs_phase *phase)
{
    print_in_words(out, phase);
    print_text(out, "[phase ", phase->name, "]");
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
    if (phase->buzzer) {
        fprintf(out, "buzzer = %s\n", phase->press_stops ? "stop" : "yes");
    }
    if (phase->lockout_ns) {
        fprintf(out, "lockout = %s\n", duration_format(phase->lockout_ns).text);
    }
    if (phase->colour) {
        fprintf(out, "colour = #%06" PRIx32 "\n", phase->colour & ~RS_COLOUR(0));
    }
    fputs(phase->counts_up ? "count = up\n" : "", out);
}

void match_print(FILE *out, const match_file *file, int64_t wall_ns)
{
    const rs_match *match = &file->match;
    print_text(out, "[match]\nroom = ", match->room, "");
    if (*match->title) {
        print_text(out, "title = ", match->title, "");
    }
    fprintf(out, "rounds = %" PRIu32 "%s\n", match->rounds, match->rounds ? "" : " ; endless");
    print_start(out, file, wall_ns);
    if (match->min_players) {
        fprintf(out, "min_players = %" PRIu32 "\n", match->min_players);
    }
    for (size_t i = 0; i < match->phase_count; i++) {
        print_phase(out, &match->phases[i]);
    }
}
