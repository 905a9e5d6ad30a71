#include "client/app/terminal_text.h"

#include <string.h>

static void join(line *out, const char *gap, const char *part)
{
    if (*part) {
        PUT(out, "%s%s", out->text[0] ? gap : "", part);
    }
}

line terminal_headline(const view *shown)
{
    line out = {""};
    join(&out, "", shown->heading);
    join(&out, " · ", shown->round);
    join(&out, " · ", shown->state);
    return out;
}

line terminal_outlook(const view *shown)
{
    line out = {""};
    join(&out, "", shown->ends);
    join(&out, " · ", shown->next);
    return out;
}

line terminal_status(const view *shown)
{
    line out = {""};
    join(&out, "", shown->name);
    join(&out, " · ", shown->connection);
    join(&out, " ", shown->figures);
    return out;
}

static line countdown_line(const view *shown)
{
    line out = {""};
    join(&out, "", shown->digits);
    join(&out, "  ", terminal_headline(shown).text);
    join(&out, shown->digits[0] ? " · " : ": ", shown->hint);
    return out;
}

static void put_if_new(page *out, const char *label, const char *text, const char *before)
{
    if (*text && strcmp(text, before) != 0) {
        PUT(out, "%s: %s\n", label, text);
    }
}

void terminal_text_lines(page *out, const view *shown, const view *before)
{
    out->text[0] = '\0';
    put_if_new(out, "Match", shown->title, before->title);
    line countdown = countdown_line(shown);
    if (shown->status != before->status ||
        strcmp(countdown.text, countdown_line(before).text) != 0) {
        PUT(out, "%s", countdown.text);
        if (shown->digits[0] && !shown->clean) {
            PUT(out, "  [%s]", terminal_status(shown).text);
        }
        PUT(out, "\n");
    }
    line coming = terminal_outlook(shown);
    if (coming.text[0] && strcmp(coming.text, terminal_outlook(before).text) != 0) {
        PUT(out, "%s\n", coming.text);
    }
    put_if_new(out, "Message", shown->message, before->message);
    if (before->message[0] && !shown->message[0] && shown->digits[0]) {
        PUT(out, "Message cleared\n");
    }
    put_if_new(out, "Notice", shown->notice, before->notice);
    bool same_list = strcmp(shown->list_heading, before->list_heading) == 0 &&
                     memcmp(shown->rows, before->rows, sizeof shown->rows) == 0;
    if (shown->list_heading[0] && !same_list) {
        PUT(out, "%s\n", shown->list_heading);
        for (int i = 0; i < shown->row_count; i++) {
            const view_row *row = &shown->rows[i];
            PUT(out, "%4s %s  %s\n", row->place, row->name, row->detail);
        }
    }
}
