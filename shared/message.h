/* The messages. docs/protocol.md gives their bytes and their order. */
#ifndef SHARED_MESSAGE_H
#define SHARED_MESSAGE_H

#include "shared/timeline.h"

/* Version 2 is version 1 with three more messages, and with more fields in an extension. */
#define OLDEST_VERSION   1
#define PROTOCOL_VERSION 2

/* A client samples this often, unless a busy server asks for less. */
#define SAMPLE_INTERVAL_NS     RS_SECOND
#define MAX_SAMPLE_INTERVAL_NS (60 * RS_SECOND)

#define UNKNOWN_BOUND INT64_C(-1)

/* A number, once released, is never used for anything else. */
typedef enum {
    MSG_GREETING = 1,
    MSG_HELLO = 2,
    MSG_REFUSAL = 3,
    MSG_TIME_REQUEST = 4,
    MSG_TIME_REPLY = 5,
    MSG_ECHO = 6,
    MSG_MATCH = 7,
    MSG_PHASE = 8,
    MSG_PLAN = 9,
    MSG_NOTICE = 10,
    MSG_ROSTER = 11,
    MSG_RANKING = 12,
    MSG_READY = 13,
    MSG_BUZZ = 14,
    MSG_COMMAND = 15,
    MSG_ANSWER = 16,
    MSG_LIST_REQUEST = 17,
    MSG_LIST = 18,
    MSG_STANDING = 19,
    MSG_ROOMS_REQUEST = 20,
    MSG_ROOMS = 21,
    MSG_FIRST_OPTIONAL = 128 /* an unknown type from here up is skipped */
} message_type;

typedef struct {
    uint32_t oldest;
    uint32_t newest;
} version_range;

#define OUR_VERSIONS ((version_range){OLDEST_VERSION, PROTOCOL_VERSION})

/* No two connections share one, so a signed command is good for one connection only. */
typedef struct {
    uint64_t epoch;
    uint64_t connection;
} challenge;

typedef struct {
    uint64_t client_id;
    uint64_t last_epoch; /* of the client's last connection, which may linger at the server */
    rs_role role;
    char room[RS_NAME_SIZE];
    char name[RS_NAME_SIZE];
    uint8_t signature[RS_SIGNATURE_SIZE]; /* an operator's; no other hello is extended */
} msg_hello;

/* A refusal of the connection, or the answer to a command. */
typedef struct {
    uint64_t sequence; /* the command's; 0 for the start that follows a ready-up */
    rs_result result;
    char text[RS_TEXT_SIZE];
} msg_outcome;

/* A request, its reply, or the echo of that reply. */
typedef struct {
    uint32_t id;
    int64_t bound_ns; /* request: the client's, for the operator to see */
    int64_t received_ns;
    int64_t sent_ns;
    int64_t interval_ns;
    bool wants_echo;       /* lets the server measure the round trip for itself */
    int64_t resolution_ns; /* reply: the step of the server's clock */
} msg_time;

/* The operator's message. */
typedef struct {
    int64_t at_ns;
    char text[RS_TEXT_SIZE];
} notice;

/* A roster, a ranking, or a page of screens or rooms. */
typedef struct {
    race race;
    uint32_t screens;
    uint32_t player_total;
    uint32_t ready_total;
    uint32_t cursor;
    uint32_t count;
    rs_player players[RS_MAX_LISTED];
    bool late[RS_MAX_LISTED];
} player_list;

typedef struct {
    race race;
    int64_t at_ns;
    int64_t bound_ns;
} msg_buzz;

/* What concerns one client alone. */
typedef struct {
    char name[RS_NAME_SIZE]; /* empty until the server has told it from a namesake */
    uint32_t web_port;
    bool web_local;
    race race; /* the next three are of this one */
    int64_t buzzed_ns;
    bool pressed;
    bool barred;
    race answered;    /* that of the client's latest press... */
    rs_result answer; /* ...and what became of it */
    int64_t doubt_ns;
} msg_standing;

/* Which phase a command is meant for. */
typedef enum {
    SEEN_ANY,
    SEEN_BEGAN, /* the one that began at `began_ns` */
    SEEN_ON_JOINING
} seen_phase;

typedef struct {
    uint64_t sequence; /* rises with each command, and is kept when one is sent again */
    rs_command_type type;
    int64_t value;
    char text[RS_TEXT_SIZE];
    uint8_t signature[RS_SIGNATURE_SIZE];
    seen_phase seen;
    int64_t began_ns;
    bool all_rooms;
} msg_command;

typedef struct {
    message_type type;
    version_range versions; /* greeting, hello and refusal */
    union {
        challenge greeting;
        msg_hello hello;
        msg_outcome outcome;
        msg_time time;
        schedule_head match;
        phase phase;
        struct {
            uint64_t epoch;
            plan plan;
        };
        notice notice;
        player_list list;
        bool ready;
        msg_buzz buzz;
        msg_command command;
        uint32_t cursor;
        msg_standing standing;
        char after_room[RS_NAME_SIZE];
    };
    bool extended; /* it has the fields of version 2 */
} message;

#endif
