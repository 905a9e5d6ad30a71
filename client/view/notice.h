/* The line that a screen shows for a few seconds: what a command did, or why it did not. Pure. */
#ifndef CLIENT_VIEW_NOTICE_H
#define CLIENT_VIEW_NOTICE_H

#include "roundsync.h"

#include <stdarg.h>

/* Start from zeros. */
typedef struct {
    char text[2 * RS_TEXT_SIZE]; /* escaped */
    int64_t until_ns;

    /* Commands in quick succession are listed together, so that none goes unseen. */
    char done[120];
    unsigned done_count;
    const char *way_back;
    int64_t done_until_ns;

    /* A refused press is old news once any of these changes. */
    bool about_press;
    bool buzzer;
    rs_state state;
    int64_t step;
    uint32_t opening;
} notice_line;

/* The format is phrase_add's. */
void notice_post(notice_line *self, int64_t now_ns, const char *format, va_list values)
    __attribute__((format(printf, 3, 0)));

/* Tells of an RS_EVENT_COMMAND. On a `touch` screen it names buttons, and otherwise keys. */
void notice_outcome(notice_line *self, const rs_event *event, bool touch);

/* Takes down what the reading has made stale. */
void notice_follow(notice_line *self, const rs_reading *reading);

/* The event's own words, or else the phrase for its result. */
const char *event_reason(const rs_event *event);

/* The word for a command that was not accepted. One that got no answer may yet have applied. */
const char *event_failure(const rs_event *event);

#endif
