/* How often clients are asked to sample. Their requests are most of a server's work, so a crowd
 * shares a budget of them, and a server that falls behind cuts that budget. */
#ifndef SERVER_CORE_PACE_H
#define SERVER_CORE_PACE_H

#include <stdint.h>

/* Zeroed, it has the whole budget. */
typedef struct {
    int32_t cuts;
    int32_t lateness; /* late replies less prompt ones, since `judged_ns` */
    int64_t judged_ns;
} pace;

/* For each time reply, with how long its request had to wait. */
void pace_note_reply(pace *self, int64_t waited_ns, int64_t now_ns);

int64_t pace_interval(const pace *self, uint32_t clients);

#endif
