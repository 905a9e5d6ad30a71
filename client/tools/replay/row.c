#include "client/tools/replay/row.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct {
    const char *name;
    int64_t least;
    int64_t most;
} column;

static char *trim(char *text)
{
    while (isspace((unsigned char)*text)) {
        text++;
    }
    size_t length = strlen(text);
    while (length > 0 && isspace((unsigned char)text[length - 1])) {
        text[--length] = '\0';
    }
    return text;
}

/* Takes the next field from `rest`. */
static bool take_time(char **rest, column expected, int64_t *time_ns, problem *why)
{
    const char *field = trim(strsep(rest, ","));
    char *end = NULL;
    *time_ns = strtoimax(field, &end, 10); /* an overflow saturates, and so is out of range */
    if (end == field || *end != '\0') {
        return problem_set(why, "%s is \"%.40s\", not a whole number of nanoseconds", expected.name,
                           field);
    }
    if (*time_ns < expected.least || *time_ns > expected.most) {
        return problem_set(why, "%s must be from %" PRId64 " to %" PRId64, expected.name,
                           expected.least, expected.most);
    }
    return true;
}

static bool take_local(char **rest, const char *name, int64_t *time_ns, problem *why)
{
    return take_time(rest, (column){name, 0, MAX_LOCAL_NS}, time_ns, why);
}

static bool take_server(char **rest, const char *name, int64_t *time_ns, problem *why)
{
    column expected = {name, -MAX_SERVER_NS, MAX_SERVER_NS};
    return take_time(rest, expected, time_ns, why);
}

static size_t count_fields(const char *text)
{
    size_t count = 1;
    for (; *text != '\0'; text++) {
        count += *text == ',';
    }
    return count;
}

bool row_parse(char *line, row *out, problem *why)
{
    char *rest = trim(line);
    if (*rest == '\0' || *rest == '#') {
        out->kind = ROW_BLANK;
        return true;
    }
    size_t fields = count_fields(rest);
    if (fields == 1) {
        out->kind = ROW_READING;
        return take_local(&rest, "the local time", &out->local_ns, why);
    }
    if (fields == 4) {
        out->kind = ROW_EXCHANGE;
        return take_local(&rest, "t1", &out->stamps.t1, why) &&
               take_server(&rest, "t2", &out->stamps.t2, why) &&
               take_server(&rest, "t3", &out->stamps.t3, why) &&
               take_local(&rest, "t4", &out->stamps.t4, why);
    }
    return problem_set(why, "%zu fields; a row is t1,t2,t3,t4 or one local time", fields);
}
