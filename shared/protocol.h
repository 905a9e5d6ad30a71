/* The messages. docs/protocol.md gives their bytes and their order. */
#ifndef SHARED_PROTOCOL_H
#define SHARED_PROTOCOL_H

#include "shared/timeline.h"
#include "shared/wire.h"

#define PROTOCOL_VERSION 1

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
    MSG_FIRST_OPTIONAL = 128 /* an unknown type from here up is skipped */
} message_type;

typedef struct {
    uint32_t oldest;
    uint32_t newest;
} version_range;

#define OUR_VERSIONS ((version_range){PROTOCOL_VERSION, PROTOCOL_VERSION})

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
} msg_hello;

/* A refusal of the connection, or the answer to a command. */
typedef struct {
    uint64_t sequence; /* the command's */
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
    bool wants_echo; /* lets the server measure the round trip for itself */
} msg_time;

/* The operator's message. */
typedef struct {
    int64_t at_ns;
    char text[RS_TEXT_SIZE];
} notice;

/* A roster, a ranking, or a page of the list of screens. */
typedef struct {
    uint64_t run;
    uint32_t round;
    uint32_t screens;
    uint32_t player_total;
    uint32_t ready_total;
    uint32_t cursor;
    uint32_t count;
    rs_player players[RS_MAX_LISTED];
} player_list;

typedef struct {
    uint64_t run;
    uint32_t round;
    int64_t at_ns;
    int64_t bound_ns;
} msg_buzz;

typedef struct {
    uint64_t sequence; /* rises with each command, and is kept when one is sent again */
    rs_command_type type;
    int64_t value;
    char text[RS_TEXT_SIZE];
    uint8_t signature[RS_SIGNATURE_SIZE];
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
        } snapshot;
        notice notice;
        player_list list;
        bool ready;
        msg_buzz buzz;
        msg_command command;
        uint32_t cursor;
    };
} message;

/* Encodes into `buffer`, and points `packet` at it. False if a field is out of range. */
bool message_encode(message *self, uint8_t buffer[RS_MAX_PACKET], rs_packet *packet);

/* RS_ERR_MALFORMED or RS_ERR_VERSION come with the cause, in words, in `reason`. */
rs_result message_decode(message *self, const void *bytes, size_t length,
                         char reason[RS_TEXT_SIZE]);

/* Words the reason for a well-formed message that has come at the wrong time. */
rs_result message_unexpected(const message *self, char reason[RS_TEXT_SIZE]);

/* A time message's type and id, which tell it from the others on its connection. 0 for any other
 * packet. */
uint64_t message_time_key(const void *bytes, size_t length);

/* Layouts that signatures and the saved state share with the messages. */
void wire_signed_part(wire *w, msg_command *command);
void wire_server_time(wire *w, int64_t *time_ns);
void wire_plan(wire *w, plan *course);
void wire_notice(wire *w, notice *shown);
void wire_ranking(wire *w, player_list *ranking);

#endif
