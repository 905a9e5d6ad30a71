/* A fuzzer's input, read as steps that drive a state machine. */
#ifndef TESTS_FUZZ_SCRIPT_H
#define TESTS_FUZZ_SCRIPT_H

#include "shared/protocol.h"

#define SCRIPT_PEERS 4

typedef enum {
    STEP_PACKET,  /* `bytes` arrive */
    STEP_WAIT,    /* time passes, by script_wait */
    STEP_COMMAND, /* the user gives script_command */
    STEP_CONNECT,
    STEP_DISCONNECT,
    STEP_ANSWER, /* what the machine waits for happens: a time reply, or a save */
    STEP_EDIT,   /* an authority's rooms are edited, removed or reloaded */
    STEP_KINDS
} step_kind;

typedef struct {
    step_kind kind;
    uint32_t peer;
    uint32_t detail;
    int64_t value; /* within MAX_SERVER_NS of zero */
    uint32_t length;
    uint8_t bytes[RS_MAX_PACKET + 1];
} step;

/* Reads or writes one step. False at the end of the script. */
bool script_step(wire *script, step *next);

/* For seeds. */
void script_add(wire *script, step_kind kind, uint32_t peer, uint32_t detail, int64_t value);
void script_add_message(wire *script, uint32_t peer, message sent);

/* The time after a wait, which may take years. */
int64_t script_wait(const step *next, int64_t now_ns);
rs_command script_command(const step *next);

/* Signs with zeros, which a fuzzer can forge. */
rs_sign_fn script_sign;

#endif
