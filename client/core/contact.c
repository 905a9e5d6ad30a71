#include "client/core/contact.h"

#include "client/clock/clock.h"
#include "shared/hash.h"
#include "shared/nanos.h"

#include <stdlib.h>

/* At one sample a second: overdue after 2 s of silence, and in holdover after 3 s. */
#define REPLY_WITHIN_NS (875 * RS_MILLISECOND)
#define HOLDOVER_NS     RS_SECOND

struct contact {
    announcer *news;
    rs_clock *clock;
    msg_hello hello;
    challenge greeting;
    int64_t heard_ns;
    uint32_t echo_id;
    bool open;
    bool refused;
    bool extended; /* the server speaks version 2 */
    bool owes_hello;
    bool owes_echo;
};

contact *contact_create(announcer *news, rs_clock *clock, const msg_hello *hello)
{
    contact *self = calloc(1, sizeof *self);
    if (self) {
        *self = (contact){.news = news, .clock = clock, .hello = *hello};
    }
    return self;
}

void contact_destroy(contact *self)
{
    free(self);
}

bool contact_begin(contact *self, const message *greeting)
{
    bool new_server = greeting->greeting.epoch != self->greeting.epoch;
    self->greeting = greeting->greeting;
    if (!self->hello.client_id) {
        self->hello.client_id = hash_number(hash_number(HASH_START, self->greeting.connection),
                                            (uint64_t)self->news->now_ns);
    }
    self->extended = greeting->versions.newest >= 2;
    self->open = self->owes_hello = true;
    self->refused = self->owes_echo = false;
    clock_connect(self->clock, self->hello.client_id, new_server);
    return new_server;
}

/* A screen that has been in the match waits for a seat. A newcomer is told, and gives up. */
void contact_end(contact *self, rs_result result, const char *reason)
{
    self->open = false;
    self->refused = result == RS_ERR_VERSION || result == RS_ERR_ROOM ||
                    (result == RS_ERR_FULL && !clock_is_shown(self->clock));
    rs_event event = {.type = self->refused ? RS_EVENT_REFUSED : RS_EVENT_DROPPED,
                      .result = result};
    utf8_append(event.text, sizeof event.text, reason[0] ? reason : rs_strerror(result));
    announce(self->news, &event);
}

void contact_hear(contact *self)
{
    self->heard_ns = self->news->now_ns;
}

void contact_take_time(contact *self, const msg_time *reply, int64_t arrived_ns)
{
    if (reply->wants_echo) {
        self->owes_echo = true;
        self->echo_id = reply->id;
    }
    clock_reply stamps = {.id = reply->id,
                          .received_ns = reply->received_ns,
                          .sent_ns = reply->sent_ns,
                          .interval_ns = reply->interval_ns,
                          .resolution_ns = reply->resolution_ns};
    if (clock_take(self->clock, &stamps, arrived_ns)) {
        announce(self->news,
                 &(rs_event){.type = RS_EVENT_SAMPLE, .sample = *clock_latest(self->clock)});
    }
}

bool contact_is_open(const contact *self)
{
    return self->open;
}

bool contact_is_refused(const contact *self)
{
    return self->refused;
}

signing_context contact_signing(const contact *self)
{
    return (signing_context){self->greeting, self->hello.client_id, self->news->room,
                             self->extended};
}

/* It asks for the name that it was last given, so that two namesakes do not swap. */
static void write_hello(contact *self, const char *name, message *out)
{
    self->owes_hello = false;
    out->type = MSG_HELLO;
    out->versions = OUR_VERSIONS;
    out->hello = self->hello;
    utf8_copy(out->hello.name, sizeof out->hello.name, self->hello.name[0] ? name : "");
    self->hello.last_epoch = self->greeting.epoch;
}

/* During a sync there is no shown clock yet, but the samples so far have a bound. */
static int64_t bound_to_report(const contact *self, bool shown)
{
    if (shown) {
        return clock_bound(self->clock, self->news->now_ns);
    }
    const rs_sample *latest = clock_latest(self->clock);
    return latest->number > 0 ? latest->bound_ns : UNKNOWN_BOUND;
}

bool contact_next_message(contact *self, const char *name, bool shown, message *out)
{
    if (!self->open) {
        return false;
    }
    if (self->owes_hello) {
        write_hello(self, name, out);
    } else if (self->owes_echo) {
        self->owes_echo = false;
        out->type = MSG_ECHO;
        out->time.id = self->echo_id;
    } else if (clock_ask(self->clock, self->news->now_ns, &out->time.id)) {
        out->type = MSG_TIME_REQUEST;
        out->time.bound_ns = bound_to_report(self, shown);
    } else {
        return false;
    }
    return true;
}

static int64_t reply_deadline(const contact *self)
{
    return self->heard_ns + clock_longest_gap(self->clock) + REPLY_WITHIN_NS;
}

/* A client that was held up, and so asked late, must still give the server time to answer. */
int64_t contact_overdue(const contact *self)
{
    return max_i64(reply_deadline(self), clock_waiting_since(self->clock) + REPLY_WITHIN_NS);
}

int64_t contact_silent_from(const contact *self, int64_t local_ns)
{
    int64_t silent_ns = reply_deadline(self) + HOLDOVER_NS;
    return self->open && local_ns < silent_ns ? silent_ns : RS_NEVER;
}
