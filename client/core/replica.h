/* The inside of rs_replica. Times are local unless they say otherwise.
 *
 *   replica.c           the public functions, the timers, and what is shown
 *   replica_receive.c   what comes in
 *   replica_requests.c  what goes out for the user: commands, ready-up and the buzzer
 */
#ifndef CLIENT_CORE_REPLICA_H
#define CLIENT_CORE_REPLICA_H

#include "client/clock/clock.h"
#include "shared/protocol.h"
#include "shared/queue.h"
#include "shared/reading.h"

/* What belongs to one connection. A greeting starts it afresh. */
typedef struct {
    bool open;
    bool owes_hello;
    bool owes_echo;
    uint32_t echo_id;
    challenge challenge;
    bool has_match;
    uint32_t phases_heard;
    uint64_t revision;

    bool told_ready;
    bool told_press;
    bool told_command;
    bool told_page;
} session;

/* What is known of the server that spoke last. A new epoch starts it afresh. */
typedef struct {
    uint64_t epoch;
    bool has_plan;
    bool new_plan; /* it has yet to be shown */
    schedule match;
    plan course;
} knowledge;

/* What readings are made from. Through a change of server it keeps the old clock and plan until
 * there are both new ones, for neither means anything with the other's. */
typedef struct {
    uint64_t epoch;
    schedule match;
    plan course;
    phase_watch watch;
    rs_status status; /* as last announced */
    notice notice;
    notice next_notice;
    bool has_next_notice;
} showing;

/* What the user has asked for. It outlives connections. */
typedef struct {
    queue commands;
    uint64_t sequence;
    int64_t quiet_until_ns; /* keeps within the server's rate limit */
    bool ready;
    bool wants_page;
    uint32_t page;
    msg_buzz press; /* the latest; round 0 if there is none */
} requests;

struct rs_replica {
    msg_hello hello;
    rs_sign_fn *sign;
    void *key;

    int64_t given_ns; /* the caller's latest `now_ns` */
    int64_t now_ns;   /* the latest time known to have come */
    int64_t heard_ns;
    int64_t due_ns; /* no timer is due before this */
    bool refused;

    rs_clock *clock;
    session session;
    knowledge known;
    showing shown;
    requests asked;
    uint64_t ranking_hash; /* of the last that was announced */

    queue events;
    uint8_t packet[RS_MAX_PACKET];
};

/* replica.c */
rs_result replica_check_time(const rs_replica *self, int64_t now_ns);
rs_result replica_set_time(rs_replica *self, int64_t now_ns);
void replica_emit(rs_replica *self, rs_event *event);
void replica_show_notice(rs_replica *self);
anchor replica_position(const rs_replica *self, int64_t local_ns);

/* replica_requests.c */
void requests_init(requests *self);
bool requests_next(rs_replica *self, message *out);
void requests_answered(rs_replica *self, const msg_outcome *answer);
int64_t requests_run_timers(rs_replica *self); /* returns when next to call */
int64_t requests_deadline(const rs_replica *self);

#endif
