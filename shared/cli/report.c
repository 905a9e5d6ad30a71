#include "shared/cli/report.h"

#include "shared/cli/text.h"

#include <errno.h>
#include <stdio.h>

void report(const char *format, ...)
{
    va_list values;
    va_start(values, format);
    report_list(format, values);
    va_end(values);
}

void report_list(const char *format, va_list values)
{
    char raw[2048] = "";
    char line[TEXT_ESCAPED_SIZE(sizeof raw)];
    text_append_list(raw, sizeof raw, format, values);
    fprintf(stderr, "%s: %s\n", program_invocation_short_name, text_escape(line, sizeof line, raw));
}

bool problem_set(problem *self, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    self->text[0] = '\0';
    text_append_list(self->text, sizeof self->text, format, values);
    va_end(values);
    return false;
}
