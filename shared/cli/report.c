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

report_text report_format(const char *format, va_list values)
{
    char raw[REPORT_SIZE] = "";
    report_text line = {""};
    text_append(raw, sizeof raw, "%s: ", program_invocation_short_name);
    text_append_list(raw, sizeof raw, format, values);
    text_escape(line.text, sizeof line.text, raw);
    return line;
}

void report_list(const char *format, va_list values)
{
    fprintf(stderr, "%s\n", report_format(format, values).text);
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
