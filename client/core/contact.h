/* The replica's side of the connection: greeting and hello, the time messages, and silence. Times
 * are local. */
#ifndef CLIENT_CORE_CONTACT_H
#define CLIENT_CORE_CONTACT_H

#include "client/core/announcer.h"
#include "shared/command.h"

typedef struct contact contact;

contact *contact_create(announcer *news, rs_clock *clock, const msg_hello *hello);
void contact_destroy(contact *self);

/* True if the greeting is from another server than the last. */
bool contact_begin(contact *self, const message *greeting);
void contact_end(contact *self, rs_result result, const char *reason);
void contact_hear(contact *self);
void contact_take_time(contact *self, const msg_time *reply, int64_t arrived_ns);

bool contact_is_open(const contact *self);
bool contact_is_refused(const contact *self); /* for good */
signing_context contact_signing(const contact *self);

/* A hello, an echo or a time request, if one is due. `name` is the one that this client was last
 * given, and `shown` is whether the shown time is this server's. */
bool contact_next_message(contact *self, const char *name, bool shown, message *out);

/* When a live server will have been heard from. */
int64_t contact_overdue(const contact *self);

/* When the server will count as silent, or RS_NEVER if it does already. */
int64_t contact_silent_from(const contact *self, int64_t local_ns);

#endif
