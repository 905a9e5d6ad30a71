/* An operator's command: its checks and its signature, which are the same on both sides. */
#ifndef SHARED_COMMAND_H
#define SHARED_COMMAND_H

#include "shared/message.h"

bool command_is_operators(rs_command_type type);
bool command_depends_on_phase(rs_command_type type);

/* Checks a command from the public API and copies it. */
rs_result command_from_api(msg_command *out, const rs_command *in);

/* What a command's signature covers, besides the command. */
typedef struct {
    challenge challenge;
    uint64_t client_id;
    const char *room;
    bool extended;
} signing_context;

void command_sign(const msg_command *command, signing_context context, rs_sign_fn *sign, void *key,
                  uint8_t signature[RS_SIGNATURE_SIZE]);

/* A hello is signed as a command of zeros, which can pass for no real one. */
void command_sign_hello(const msg_hello *hello, challenge greeting, rs_sign_fn *sign, void *key,
                        uint8_t signature[RS_SIGNATURE_SIZE]);

#endif
