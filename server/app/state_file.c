#include "server/app/state_file.h"

#include "shared/checks.h"
#include "shared/cli/text.h"
#include "shared/nanos.h"

#include <inttypes.h>
#include <jansson.h>
#include <sodium.h>
#include <stdlib.h>
#include <string.h>

#define KIND            "roundsync state"
#define FORMAT          1
#define BASE64          sodium_base64_VARIANT_ORIGINAL
#define MAX_DOWNTIME_NS (RS_HOUR * 24 * 7)

typedef struct {
    char hex[2 * crypto_hash_sha256_BYTES + 1];
} checksum;

/* SHA-256 of "BOOT STEADY_NS WALL_NS ", then the saved bytes. */
static checksum checksum_of(const state_file *state)
{
    char clocks[BOOT_NAME_SIZE + 64] = "";
    text_append(clocks, sizeof clocks, "%s %" PRId64 " %" PRId64 " ", state->clocks.boot,
                state->clocks.steady_ns, state->clocks.wall_ns);
    crypto_hash_sha256_state hash;
    unsigned char digest[crypto_hash_sha256_BYTES];
    crypto_hash_sha256_init(&hash);
    crypto_hash_sha256_update(&hash, (const unsigned char *)clocks, strlen(clocks));
    crypto_hash_sha256_update(&hash, state->bytes, state->length);
    crypto_hash_sha256_final(&hash, digest);
    checksum sum;
    sodium_bin2hex(sum.hex, sizeof sum.hex, digest, sizeof digest);
    return sum;
}

char *state_file_encode(const state_file *state)
{
    size_t size = sodium_base64_encoded_len(state->length, BASE64);
    char *rooms = malloc(size);
    if (!rooms) {
        return NULL;
    }
    sodium_bin2base64(rooms, size, state->bytes, state->length, BASE64);
    json_t *root = json_pack("{ss si ss sI sI ss ss}", "kind", KIND, "format", FORMAT, "boot",
                             state->clocks.boot, "steady_ns", (json_int_t)state->clocks.steady_ns,
                             "wall_ns", (json_int_t)state->clocks.wall_ns, "rooms", rooms, "sha256",
                             checksum_of(state).hex);
    char *text = json_dumps(root, JSON_INDENT(2));
    json_decref(root);
    free(rooms);
    return text;
}

static rs_result read_fields(json_t *root, state_file *state)
{
    const char *kind = NULL;
    const char *boot = NULL;
    const char *rooms = NULL;
    const char *sum = NULL;
    json_int_t format = 0;
    json_int_t steady_ns = 0;
    json_int_t wall_ns = 0;
    REQUIRE(json_unpack(root, "{ss sI}", "kind", &kind, "format", &format) == 0, RS_ERR_CORRUPT);
    REQUIRE(strcmp(kind, KIND) == 0 && format >= 1, RS_ERR_CORRUPT);
    REQUIRE(format <= FORMAT, RS_ERR_NEWER);
    REQUIRE(json_unpack(root, "{ss sI sI ss ss}", "boot", &boot, "steady_ns", &steady_ns, "wall_ns",
                        &wall_ns, "rooms", &rooms, "sha256", &sum) == 0,
            RS_ERR_CORRUPT);
    REQUIRE(is_local_time(steady_ns) && wall_ns >= 0, RS_ERR_CORRUPT);
    state->clocks = (state_clocks){.steady_ns = steady_ns, .wall_ns = wall_ns};
    text_append(state->clocks.boot, sizeof state->clocks.boot, "%s", boot);

    size_t letters = strlen(rooms);
    state->bytes = malloc(letters + 1);
    REQUIRE(state->bytes, RS_ERR_MEMORY);
    REQUIRE(sodium_base642bin(state->bytes, letters, rooms, letters, NULL, &state->length, NULL,
                              BASE64) == 0,
            RS_ERR_CORRUPT);
    return strcmp(sum, checksum_of(state).hex) == 0 ? RS_OK : RS_ERR_CORRUPT;
}

rs_result state_file_decode(const char *text, size_t length, state_file *state)
{
    *state = (state_file){0};
    json_t *root = json_loadb(text, length, JSON_REJECT_DUPLICATES, NULL);
    rs_result result = read_fields(root, state);
    json_decref(root);
    if (result != RS_OK) {
        free(state->bytes);
        state->bytes = NULL;
    }
    return result;
}

bool state_file_same_boot(const state_clocks *saved, const state_clocks *now)
{
    return now->boot[0] && strcmp(saved->boot, now->boot) == 0 &&
           now->steady_ns >= saved->steady_ns;
}

int64_t state_file_elapsed(const state_clocks *saved, const state_clocks *now)
{
    if (state_file_same_boot(saved, now)) {
        return now->steady_ns - saved->steady_ns;
    }
    int64_t elapsed_ns = now->wall_ns - saved->wall_ns;
    return elapsed_ns <= MAX_DOWNTIME_NS ? elapsed_ns : -1;
}
