/* What the user has asked of the server: operator's commands, and pages of screens or rooms. Each
 * is kept until it is answered, and is told again to every new connection. Times are local. */
#ifndef CLIENT_CORE_REQUESTS_H
#define CLIENT_CORE_REQUESTS_H

#include "client/core/announcer.h"
#include "shared/command.h"

typedef struct requests requests;

requests *requests_create(announcer *news, rs_sign_fn *sign, void *key);
void requests_destroy(requests *self);

void requests_connect(requests *self, bool extended);

/* False if this client is no operator. */
bool requests_sign_hello(const requests *self, challenge greeting, msg_hello *hello);

rs_result requests_add(requests *self, const rs_command *command, int64_t now_ns);

/* MSG_ANSWER, MSG_LIST or MSG_ROOMS. */
void requests_take(requests *self, const message *in);

/* Which message is to go next, or 0. */
message_type requests_next_type(const requests *self);
void requests_write(requests *self, signing_context context, message *out);

/* Returns when next to call. */
int64_t requests_run_timers(requests *self, int64_t now_ns);

#endif
