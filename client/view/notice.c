#include "client/view/notice.h"

#include "client/view/phrase.h"
#include "shared/names.h"
#include "shared/nanos.h"

#include <string.h>

#define NOTICE_NS (4 * RS_SECOND)
#define DONE_NS   (8 * RS_SECOND) /* long enough to look up from the keyboard */

typedef struct {
    char text[48];
} deed;

const char *event_reason(const rs_event *event)
{
    return event->text[0] ? event->text : rs_strerror(event->result);
}

const char *event_failure(const rs_event *event)
{
    return event->result == RS_ERR_TIMEOUT ? "Unconfirmed" : "Refused";
}

/* What was done stays up beside any later notice, and for as long. */
static void add_done(notice_line *self)
{
    SAY(self->text, "%s%s", self->text[0] ? " · " : "", self->done);
    if (self->done_count > 1) {
        SAY(self->text, " (%u commands)", self->done_count);
    }
    if (self->way_back) {
        SAY(self->text, " · %s", self->way_back);
    }
    self->until_ns = self->done_until_ns = max_i64(self->until_ns, self->done_until_ns);
}

void notice_post(notice_line *self, int64_t now_ns, const char *format, va_list values)
{
    self->text[0] = '\0';
    phrase_add_list(self->text, sizeof self->text, format, values);
    self->until_ns = now_ns + NOTICE_NS;
    self->about_press = false;
    if (now_ns < self->done_until_ns) {
        add_done(self);
    }
}

__attribute__((format(printf, 3, 4))) static void post(notice_line *self, int64_t now_ns,
                                                       const char *format, ...)
{
    va_list values;
    va_start(values, format);
    notice_post(self, now_ns, format, values);
    va_end(values);
}

/* Empty for what is not an operator's command. */
static deed describe(const rs_event *event)
{
    static const char *const PLAIN[RS_COMMAND_RELOAD + 1] = {
        [RS_COMMAND_START] = "Started",          [RS_COMMAND_PAUSE] = "Paused",
        [RS_COMMAND_RESUME] = "Resumed",         [RS_COMMAND_NEXT] = "Ended the phase",
        [RS_COMMAND_RESET] = "Reset the match",  [RS_COMMAND_GOTO] = "Went to another phase",
        [RS_COMMAND_BACK] = "Went back a phase", [RS_COMMAND_UNDO] = "Undid a command",
        [RS_COMMAND_FINISH] = "Ended the match", [RS_COMMAND_REOPEN] = "Reopened the buzzer",
        [RS_COMMAND_RELOAD] = "Reloaded",
    };
    deed out = {""};
    span_text span = phrase_clock(event->value < 0 ? -event->value : event->value);
    if (event->command == RS_COMMAND_ADD) {
        SAY(out.text, "%s %s", event->value < 0 ? "Took off" : "Added", span.text);
    } else if (event->command == RS_COMMAND_SET) {
        SAY(out.text, "Set the time left to %s", span.text);
    } else if (event->command == RS_COMMAND_TIMEOUT) {
        SAY(out.text, "Began a time-out of %s", span.text);
    } else if (event->command == RS_COMMAND_ROUNDS && event->value > 0) {
        SAY(out.text, "Made round %u the last", (unsigned)event->value);
    } else if (event->command == RS_COMMAND_ROUNDS) {
        SAY(out.text, "Made the match endless");
    } else if (event->command == RS_COMMAND_MESSAGE) {
        SAY(out.text, "%s the message", event->text[0] ? "Showed" : "Cleared");
    } else if (event->command <= RS_COMMAND_RELOAD && PLAIN[event->command]) {
        SAY(out.text, "%s", PLAIN[event->command]);
    }
    return out;
}

static const char *way_back(const rs_event *event, bool touch)
{
    switch (event->command) {
    case RS_COMMAND_MESSAGE:
        if (touch) {
            return event->text[0] ? "an empty one clears it" : NULL;
        }
        return event->text[0] ? "T, Enter clears it; T, ↑ recalls the one before"
                              : "T, ↑ recalls it";
    case RS_COMMAND_UNDO:
    case RS_COMMAND_RELOAD:
        return NULL;
    default:
        return touch ? "Undo takes it back" : "Z undoes";
    }
}

static void tell_done(notice_line *self, const rs_event *event, bool touch)
{
    deed latest = describe(event);
    if (!latest.text[0]) {
        return;
    }
    if (event->local_ns >= self->done_until_ns) {
        self->done[0] = '\0';
        self->done_count = 0;
    } else if (strlen(self->done) + strlen(", ") + strlen(latest.text) >= sizeof self->done) {
        memcpy(self->done, "…", sizeof "…");
    }
    SAY(self->done, "%s%s", self->done[0] ? ", " : "", latest.text);
    self->done_count++;
    self->way_back = way_back(event, touch);
    self->done_until_ns = event->local_ns + DONE_NS;
    post(self, event->local_ns, "%s", "");
    SAY(self->text, "%s%s", event->note[0] ? " · " : "", event->note);
}

void notice_outcome(notice_line *self, const rs_event *event, bool touch)
{
    if (event->result == RS_OK) {
        tell_done(self, event, touch);
    } else if (event->result == RS_ERR_LOST) {
        post(self, event->local_ns, "Your press was lost: it did not reach the server in time");
    } else {
        post(self, event->local_ns, "%s (%s): %s", event_failure(event),
             command_name(event->command), event_reason(event));
        self->about_press = event->command == RS_COMMAND_BUZZ;
    }
}

void notice_follow(notice_line *self, const rs_reading *reading)
{
    bool moved_on = reading->buzzer != self->buzzer || reading->state != self->state ||
                    reading->step != self->step || reading->opening != self->opening;
    /* A lockout is shown for just as long as it lasts, by the hint. */
    bool stale = self->about_press && (moved_on || reading->lockout_ns > 0);
    if (stale || reading->local_ns >= self->until_ns) {
        self->text[0] = '\0';
    }
    self->buzzer = reading->buzzer;
    self->state = reading->state;
    self->step = reading->step;
    self->opening = reading->opening;
}
