/* The inside of rs_authority. Every time in here is a server time.
 *
 *   authority.c  the public functions, and the timers
 *   peers.c      what comes in: joining, limits, time requests
 *   outbox.c     what goes out
 *   room.c       a room's members, roster and buzzer
 *   orders.c     commands: authenticated, applied once, stored before they show
 *   saved.c      the saved state
 */
#ifndef SERVER_CORE_AUTHORITY_H
#define SERVER_CORE_AUTHORITY_H

#include "server/core/ballot.h"
#include "server/core/delay.h"
#include "shared/queue.h"
#include "shared/reading.h"

#include <sys/queue.h>

#define MAX_RECEIPTS 64
#define MAX_EVENTS   1024

typedef struct room room;

typedef enum {
    PEER_ABSENT,
    PEER_GREETED,
    PEER_JOINED,
    PEER_REFUSED /* only its refusal is left to send */
} peer_stage;

/* What a peer has yet to be sent, in the order of sending. Each is encoded as it leaves, from the
 * state at that time, so a burst of changes costs a peer one packet and the server no memory. */
typedef enum {
    OWE_GREETING = 1 << 0,
    OWE_MATCH = 1 << 1,
    OWE_PHASES = 1 << 2,
    OWE_PLAN = 1 << 3,
    OWE_NOTICE = 1 << 4,
    OWE_ANSWER = 1 << 5,
    OWE_RANKING = 1 << 6,
    OWE_ROSTER = 1 << 7,
    OWE_LIST = 1 << 8
} debt;

typedef struct peer {
    peer_stage stage;
    uint64_t connection; /* its half of the challenge */
    int64_t heard_ns;
    int64_t busy_until_ns; /* the rate limit: each packet moves this on */
    int64_t bound_ns;
    delay_meter delay;

    room *room;
    TAILQ_ENTRY(peer) in_room;
    uint64_t client_id;
    rs_role role;
    bool awaited; /* ready-up waits for it */
    bool ready;
    char name[RS_NAME_SIZE];

    unsigned debts;
    TAILQ_ENTRY(peer) in_outbox;
    uint32_t phases_sent;
    uint32_t list_cursor;
    uint64_t last_sequence;
    uint64_t answer_sequence;
    rs_result answer;
} peer;

TAILQ_HEAD(peer_list, peer);

/* Proof that a command was applied, in case it is sent again. */
typedef struct {
    uint64_t client_id;
    uint64_t sequence;
} receipt;

/* All that a command changes. */
typedef struct {
    plan course;
    notice notice;
    uint32_t receipt_count;
    receipt receipts[MAX_RECEIPTS]; /* oldest first */
} room_record;

struct room {
    schedule match;
    int64_t start_ns;
    room_record record;
    phase_watch watch;
    int64_t watch_due_ns;

    struct peer_list members;
    player_list roster; /* its totals are current, and its names as last published */
    bool roster_changed;
    int64_t roster_due_ns;
    bool start_ordered;
    int64_t start_held_until_ns; /* ready-up starts nothing before this; 0 if it may */

    /* By the round's parity: a press from just before zero arrives in the next round. */
    ballot ballots[2];
};

typedef struct {
    room *room;
    msg_command command;
    peer *sender; /* null for the game's own */
    uint64_t connection;
    uint64_t client_id;
    char name[RS_NAME_SIZE];
} order;

typedef enum {
    SAVE_IDLE,
    SAVE_WANTED, /* RS_EVENT_SAVE has yet to be taken */
    SAVE_WRITING
} save_stage;

typedef struct {
    save_stage stage;
    int64_t began_ns;
    int64_t took_ns;
    int64_t due_ns;
    char failure[RS_TEXT_SIZE]; /* the latest */
    order order;                /* what waits for the disk; no room if nothing does */
    room_record record;         /* its room, with it applied */
} saving;

typedef struct {
    peer *to;
    uint64_t connection;
    uint32_t id;
    int64_t received_ns;
} time_reply;

struct rs_authority {
    rs_authority_config config;
    int64_t origin_ns; /* the local time of server time zero */
    int64_t given_ns;  /* the caller's latest `now_ns` */
    int64_t now_ns;    /* the latest time known to have come */
    int64_t due_ns;    /* no timer is due before this */
    int64_t sweep_due_ns;

    room *rooms[RS_MAX_ROOMS];
    uint32_t room_count;
    peer *peers;
    uint64_t connections;
    uint32_t clients;

    queue replies;  /* of time_reply */
    queue refusals; /* of refusal, in outbox.c */
    struct peer_list outbox;
    uint8_t packet[RS_MAX_PACKET];
    queue events;

    queue orders;
    saving save;
};

/* authority.c */
rs_result authority_set_time(rs_authority *self, int64_t local_ns);
rs_result authority_to_server_time(const rs_authority *self, int64_t local_ns, int64_t *server_ns);
void authority_wake(rs_authority *self, int64_t at_ns);
void authority_emit(rs_authority *self, const room *place, rs_event *event);
room *authority_find_room(const rs_authority *self, const char *name);
uint32_t authority_peer_number(const rs_authority *self, const peer *who);
int64_t authority_sample_interval(const rs_authority *self);

/* peers.c */
void peers_sweep(rs_authority *self);

/* outbox.c */
void outbox_init(rs_authority *self);
void outbox_owe(rs_authority *self, peer *to, unsigned debts);
void outbox_broadcast(rs_authority *self, room *place, debt owed);
void outbox_refuse(rs_authority *self, peer *to, rs_result result, const char *reason);
void outbox_forget(rs_authority *self, peer *who);
bool outbox_is_empty(const rs_authority *self);
bool outbox_next(rs_authority *self, rs_packet *packet);

/* room.c */
void room_admit(rs_authority *self, room *place, peer *who);
void room_release(rs_authority *self, peer *who);
void room_set_ready(rs_authority *self, peer *who, bool ready);
void room_hold_start(rs_authority *self, room *place, int64_t span_ns); /* then looks again */
void room_buzz(rs_authority *self, const peer *who, const msg_buzz *buzz, int64_t arrived_ns);
void room_adopt(rs_authority *self, room *place, const room_record *record);
const ballot *room_ranking(const room *place, int64_t now_ns); /* the latest, or null */
int64_t room_run_timers(rs_authority *self, room *place);      /* returns when next to call */

/* orders.c */
void orders_receive(rs_authority *self, peer *from, const msg_command *command);
rs_result orders_submit(rs_authority *self, const order *given);
void orders_save_by(rs_authority *self, int64_t at_ns);
int64_t orders_run_timers(rs_authority *self); /* returns when next to call */

#endif
