/* The operator key: a secret in a file, which signs commands and never travels. */
#ifndef SHARED_CLI_KEY_H
#define SHARED_CLI_KEY_H

#include "roundsync.h"
#include "shared/cli/report.h"

#include <sodium.h>

typedef struct {
    crypto_auth_hmacsha256_state keyed;
} operator_key;

/* The file's text, less the blanks around it. */
typedef struct {
    unsigned char bytes[4096];
    size_t length;
} key_secret;

/* A null `path` means roundsync/operator.key in the user's XDG config folder. */
bool key_read_secret(key_secret *secret, const char *path, problem *why);
bool key_load(operator_key *key, const char *path, problem *why);

/* As key_load, but a missing file is first made, with mode 0600. */
bool key_load_or_make(operator_key *key, const char *path, problem *why);

/* HMAC-SHA-256. Its first argument is an operator_key. */
rs_sign_fn key_sign;

#endif
