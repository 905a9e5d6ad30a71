#include "shared/cli/key.h"

#include "shared/cli/file.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <pwd.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MIN_SECRET_BYTES 16
#define BYTE_ORDER_MARK  "\xef\xbb\xbf"

_Static_assert(crypto_auth_hmacsha256_BYTES == RS_SIGNATURE_SIZE, "the wire has room for the MAC");

static const char *home_folder(void)
{
    const char *home = getenv("HOME");
    if (home && *home) {
        return home;
    }
    const struct passwd *user = getpwuid(getuid());
    return user ? user->pw_dir : "";
}

static const char *default_path(char path[PATH_MAX])
{
    const char *config = getenv("XDG_CONFIG_HOME");
    if (config && *config == '/') {
        snprintf(path, PATH_MAX, "%s/roundsync/operator.key", config);
    } else {
        snprintf(path, PATH_MAX, "%s/.config/roundsync/operator.key", home_folder());
    }
    return path;
}

/* A failure shows, with its cause, when the file itself is made. */
static void make_folders_above(char *path)
{
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
}

/* Drops what an editor or a paste may have put around the secret. */
static const char *trim(const char *text, size_t *length)
{
    const char *end = text + *length;
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0) {
        text += strlen(BYTE_ORDER_MARK);
    }
    while (text < end && isspace((unsigned char)*text)) {
        text++;
    }
    while (text < end && isspace((unsigned char)end[-1])) {
        end--;
    }
    *length = (size_t)(end - text);
    return text;
}

bool key_read_secret(key_secret *secret, const char *path, problem *why)
{
    char usual[PATH_MAX];
    path = path ? path : default_path(usual);
    size_t file_length = 0;
    char *contents = sodium_init() < 0 ? NULL : file_read(path, sizeof secret->bytes, &file_length);
    if (!contents) {
        return problem_set(why, "cannot read the operator key %s: %s", path, strerror(errno));
    }
    secret->length = file_length;
    const char *first = trim(contents, &secret->length);
    memcpy(secret->bytes, first, secret->length);
    sodium_memzero(contents, file_length);
    free(contents);
    return secret->length >= MIN_SECRET_BYTES ||
           problem_set(why, "the operator key %s is too short: it needs %d bytes or more", path,
                       MIN_SECRET_BYTES);
}

bool key_load(operator_key *key, const char *path, problem *why)
{
    key_secret secret = {0};
    bool read = key_read_secret(&secret, path, why);
    crypto_auth_hmacsha256_init(&key->keyed, secret.bytes, secret.length);
    sodium_memzero(&secret, sizeof secret);
    return read;
}

static bool make_key_file(const char *path)
{
    if (sodium_init() < 0) {
        return false;
    }
    unsigned char secret[crypto_auth_hmacsha256_KEYBYTES];
    char line[2 * sizeof secret + 1];
    crypto_auth_hmacsha256_keygen(secret);
    sodium_bin2hex(line, sizeof line, secret, sizeof secret);
    line[sizeof line - 1] = '\n';
    /* Another server may have won the race to make it. */
    bool made = file_create(path, line, sizeof line) || errno == EEXIST;
    sodium_memzero(secret, sizeof secret);
    sodium_memzero(line, sizeof line);
    return made;
}

bool key_load_or_make(operator_key *key, const char *path, problem *why)
{
    char usual[PATH_MAX];
    if (!path) {
        path = default_path(usual);
        make_folders_above(usual);
    }
    if (access(path, F_OK) != 0 && !make_key_file(path)) {
        return problem_set(why, "cannot make the operator key %s: %s", path, strerror(errno));
    }
    return key_load(key, path, why);
}

void key_sign(void *key, const uint8_t *bytes, size_t length, uint8_t signature[RS_SIGNATURE_SIZE])
{
    crypto_auth_hmacsha256_state state = ((const operator_key *)key)->keyed;
    crypto_auth_hmacsha256_update(&state, bytes, length);
    crypto_auth_hmacsha256_final(&state, signature);
}
