/* roundsync-replay: runs recorded exchanges through the clock estimator. */
#include "client/tools/replay/row.h"
#include "shared/cli/args.h"
#include "shared/cli/signals.h"
#include "shared/os/wait.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define MAX_LINE        4096
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

static const char HELP[] =
    "Usage: roundsync-replay [--sync best|mean|single] < exchanges.csv\n"
    "\n"
    "Runs recorded time exchanges through the clock estimator. Times are whole nanoseconds.\n"
    "\n"
    "  t1,t2,t3,t4   an exchange, as roundsync-client --record writes it: request sent (local\n"
    "                clock), request received and reply sent (server's clock), reply received\n"
    "  LOCAL         prints server_ns,bound_ns: the server's time at that local time, before\n"
    "                slewing, and how far from the truth it can be\n"
    "\n"
    "Blank lines, and lines that start with #, are skipped.\n"
    "\n"
    "Options:\n"
    "  --sync NAME   the estimator (default best)\n"
    "  --help        show this text\n"
    "  --version     show the version\n"
    "\n"
    "Examples:\n"
    "  printf '1000,5100,5100,1200\\n1200\\n' | roundsync-replay\n"
    "  # a reading after every exchange of a recording\n"
    "  awk -F, '{print; print $4}' exchanges.csv | roundsync-replay --sync mean\n";

typedef struct {
    tracker clock;
    size_t line_number;
    size_t length;
    char line[MAX_LINE + 1];
} replay;

static rs_sync parse_options(char **argv)
{
    static const char *const names[] = {
        [RS_SYNC_BEST] = "best", [RS_SYNC_MEAN] = "mean", [RS_SYNC_SINGLE] = "single", NULL};
    rs_sync method = RS_SYNC_BEST;
    args words = args_begin(argv, HELP);
    while (args_next(&words)) {
        if (args_flag(&words, "--sync")) {
            method = (rs_sync)args_choice(&words, names);
        } else {
            args_unknown(&words);
        }
    }
    return method;
}

static bool print_reading(const tracker *clock, int64_t local_ns, problem *why)
{
    if (clock->count == 0) {
        return problem_set(why, "a reading needs an exchange before it");
    }
    int64_t offset_ns = clock_model_offset(&clock->model, local_ns);
    printf("%" PRId64 ",%" PRId64 "\n", local_ns + offset_ns,
           clock_model_bound(&clock->model, local_ns, offset_ns));
    return true;
}

static bool finish_line(replay *self, problem *why)
{
    char *text = self->line;
    text[self->length] = '\0';
    /* On any line, since recordings may have been joined end to end. */
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        text += strlen(BYTE_ORDER_MARK);
    }
    row parsed;
    if (!row_parse(text, &parsed, why)) {
        return false;
    }
    if (parsed.kind == ROW_READING && !print_reading(&self->clock, parsed.local_ns, why)) {
        return false;
    }
    if (parsed.kind == ROW_EXCHANGE && !tracker_has_enough(&self->clock) &&
        tracker_add(&self->clock, &parsed.stamps) == EXCHANGE_IGNORED) {
        report("line %zu: skipped, as a client would: the stamps are out of order",
               self->line_number);
    }
    self->length = 0;
    self->line_number++;
    return true;
}

static bool feed(replay *self, const char *bytes, size_t count, problem *why)
{
    for (size_t i = 0; i < count; i++) {
        if (bytes[i] == '\n') {
            if (!finish_line(self, why)) {
                return false;
            }
        } else if (bytes[i] == '\0') {
            return problem_set(why, "a NUL byte; the input must be plain text, not UTF-16");
        } else if (self->length == MAX_LINE) {
            return problem_set(why, "longer than %d bytes", MAX_LINE);
        } else {
            self->line[self->length++] = bytes[i];
        }
    }
    return true;
}

static int fail(const char *action)
{
    report("cannot %s: %s", action, strerror(errno));
    return EXIT_FAILURE;
}

/* Output is flushed once for each read of the input, which is rarely for a file, and in time for a
 * program that waits for each answer. */
static int run(replay *self, int stop_signals)
{
    for (;;) {
        awaited all[] = {{.descriptor = stop_signals}, {.descriptor = STDIN_FILENO}};
        while (!wait_any(all, 2, RS_NEVER)) {
        }
        if (all[0].ready) {
            return EXIT_SUCCESS;
        }
        char bytes[65536];
        ssize_t count = read(STDIN_FILENO, bytes, sizeof bytes);
        if (count < 0) {
            return fail("read the input");
        }
        problem why;
        bool good = count > 0 ? feed(self, bytes, (size_t)count, &why) : finish_line(self, &why);
        if (fflush(stdout) != 0 || ferror(stdout)) {
            return fail("write the readings");
        }
        if (!good) {
            report("line %zu: %s", self->line_number, why.text);
            return EXIT_USAGE;
        }
        if (count == 0) {
            return EXIT_SUCCESS;
        }
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    replay self = {.line_number = 1};
    tracker_init(&self.clock, parse_options(argv));
    int stop_signals = signals_watch();
    return stop_signals < 0 ? fail("watch for signals") : run(&self, stop_signals);
}
