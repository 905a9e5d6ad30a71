#include "server/app/results.h"

#include "shared/cli/file.h"
#include "shared/cli/text.h"

#include <errno.h>
#include <fcntl.h>
#include <glib.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

/* Excel takes a file without the mark for one in the machine's old code page. */
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define HEADER          "time,room,round,rank,name,behind_us,bound_us,tie,late,final\r\n"

struct results {
    const char *path;
    GHashTable *open_races; /* from a race's key to its latest rows */
    GThreadPool *writer;

    GString *unwritten; /* the writer's, with `failing` */
    bool failing;
};

/* ---- Rows ---------------------------------------------------------------------------------- */

/* A spreadsheet runs a cell that begins with one of these signs, quoted or not, unless an
 * apostrophe comes first. Where lists go by semicolons, a cell may begin after one. */
static void append_text(GString *row, const char *text)
{
    char shown[TEXT_ESCAPED_SIZE(RS_NAME_SIZE)];
    bool begins_cell = true;
    g_string_append_c(row, '"');
    for (const char *at = text_escape(shown, sizeof shown, text); *at; at++) {
        const char *first = at + strspn(at, " \"");
        if (begins_cell && *first && strchr("=+-@", *first)) {
            g_string_append_c(row, '\'');
        }
        g_string_append_len(row, *at == '"' ? "\"\"" : at, *at == '"' ? 2 : 1);
        begins_cell = *at == ';';
    }
    g_string_append_c(row, '"');
}

static const char *yes_or_no(bool flag)
{
    return flag ? "yes" : "no";
}

/* Whole microseconds, since a decimal point is a date or a thousand in some languages. */
static char *rows_of(const rs_event *ranking)
{
    char now[32];
    strftime(now, sizeof now, "%F %T", localtime_r(&(time_t){time(NULL)}, &(struct tm){0}));
    GString *rows = g_string_new("");
    for (uint32_t i = 0; i < ranking->count; i++) {
        const rs_player *player = &ranking->players[i];
        g_string_append_printf(rows, "%s,", now);
        append_text(rows, ranking->room);
        g_string_append_printf(rows, ",%" PRIu32 ",%" PRIu32 ",", ranking->round, i + 1);
        append_text(rows, player->name);
        g_string_append_printf(rows, ",%" PRId64 ",%" PRId64 ",%s,%s,%s\r\n",
                               (player->server_ns - ranking->players[0].server_ns) / RS_MICROSECOND,
                               (player->bound_ns + RS_MICROSECOND - 1) / RS_MICROSECOND,
                               yes_or_no(player->tie), yes_or_no(ranking->late[i]),
                               yes_or_no(ranking->type == RS_EVENT_FINAL));
    }
    return g_string_free(rows, false);
}

/* ---- The file ------------------------------------------------------------------------------ */

/* What must come before more rows: the header, or an end to a line that an editor left open. */
static const char *preamble(int descriptor, off_t size)
{
    char last = '\n';
    if (size == 0) {
        return BYTE_ORDER_MARK HEADER;
    }
    return pread(descriptor, &last, 1, size - 1) == 1 && last != '\n' ? "\r\n" : "";
}

static bool append_whole(int descriptor, const GString *rows)
{
    struct stat before;
    if (fstat(descriptor, &before) != 0) {
        return false;
    }
    const char *first = preamble(descriptor, before.st_size);
    if (file_write_all(descriptor, first, strlen(first)) &&
        file_write_all(descriptor, rows->str, rows->len) && fdatasync(descriptor) == 0) {
        return true;
    }
    int cause = errno;
    if (ftruncate(descriptor, before.st_size) == 0) { /* or the next try would repeat rows */
        errno = cause;
    }
    return false;
}

/* It is opened each time, since a spreadsheet that saves it puts another file in its place. */
static bool flush(results *self, problem *why)
{
    int descriptor = open(self->path, O_RDWR | O_APPEND | O_CREAT | O_CLOEXEC, 0666);
    bool written = descriptor >= 0 && append_whole(descriptor, self->unwritten);
    if (written) {
        g_string_truncate(self->unwritten, 0);
    } else {
        problem_set(why, "cannot write the results to %s: %s", self->path, strerror(errno));
    }
    if (descriptor >= 0) {
        close(descriptor);
    }
    return written;
}

static void write_rows(void *rows, void *user)
{
    results *self = user;
    problem why;
    g_string_append(self->unwritten, rows);
    g_free(rows);
    bool failed = !flush(self, &why);
    if (failed && !self->failing) {
        report("%s; they are kept, and tried again with the next", why.text);
    }
    self->failing = failed;
}

/* Guards against a slip such as naming the match file. A spreadsheet may have added quotes. */
static bool may_hold_results(const char *path, problem *why)
{
    struct stat found;
    if (stat(path, &found) != 0) {
        return true;
    }
    if (!S_ISREG(found.st_mode)) {
        return problem_set(why, "cannot write the results to %s: it is not a plain file", path);
    }
    char head[sizeof HEADER] = "";
    int descriptor = open(path, O_RDONLY | O_CLOEXEC);
    bool is_other = read(descriptor, head, sizeof head - 1) > 0 && !strstr(head, "behind_us");
    close(descriptor);
    return !is_other ||
           problem_set(why, "%s does not begin as a file of results does; name another", path);
}

results *results_open(const char *path, problem *why)
{
    results *self = g_new(results, 1);
    *self = (results){.path = path, .unwritten = g_string_new("")};
    if (!may_hold_results(path, why) || !flush(self, why)) {
        g_string_free(self->unwritten, true);
        g_free(self);
        return NULL;
    }
    self->open_races = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    self->writer = g_thread_pool_new(write_rows, self, 1, true, NULL);
    return self;
}

static void keep_unwritten(void *key, void *rows, void *unwritten)
{
    (void)key;
    g_string_append(unwritten, rows);
}

bool results_close(results *self)
{
    if (!self) {
        return true;
    }
    g_thread_pool_free(self->writer, false, true);
    g_hash_table_foreach(self->open_races, keep_unwritten, self->unwritten);
    problem why;
    bool written = self->unwritten->len == 0 || flush(self, &why);
    if (!written) {
        report("%s; the log has the rankings", why.text);
    }
    g_hash_table_unref(self->open_races);
    g_string_free(self->unwritten, true);
    g_free(self);
    return written;
}

void results_hear(results *self, const rs_event *event)
{
    if (event->type != RS_EVENT_RESULT && event->type != RS_EVENT_FINAL) {
        return;
    }
    char *race = g_strdup_printf("%" PRIu64 " %" PRIu32 " %" PRIu32 " %s", event->run, event->round,
                                 event->opening, event->room);
    if (event->type == RS_EVENT_RESULT) {
        g_hash_table_replace(self->open_races, race, rows_of(event));
        return;
    }
    g_hash_table_remove(self->open_races, race);
    g_free(race);
    g_thread_pool_push(self->writer, rows_of(event), NULL);
}
