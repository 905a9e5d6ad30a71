/* A packet is refused in words, or it encodes back to what it said. */
#include "shared/cli/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/extreme.h"

#include <string.h>

static bool begins_with_encoding(const void *bytes, size_t length, message *decoded)
{
    uint8_t buffer[RS_MAX_PACKET];
    rs_packet packet;
    return message_encode(decoded, buffer, &packet) && packet.length <= length &&
           memcmp(buffer, bytes, packet.length) == 0;
}

/* Version 2 has several ways to say one thing, such as a whole title beside any cut one. */
static void expect_stable(message *decoded)
{
    uint8_t buffer[RS_MAX_PACKET];
    rs_packet packet;
    message again;
    EXPECT(message_encode(decoded, buffer, &packet));
    EXPECT(message_decode(&again, buffer, packet.length, (char[RS_TEXT_SIZE]){0}) == RS_OK);
    EXPECT(again.extended == decoded->extended);
    EXPECT(begins_with_encoding(buffer, packet.length, &again));
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    message decoded;
    char reason[RS_TEXT_SIZE] = "";
    message_time_key(bytes, length);
    if (message_decode(&decoded, bytes, length, reason) != RS_OK) {
        EXPECT(reason[0] && text_is_utf8(reason));
    } else if (decoded.type < MSG_FIRST_OPTIONAL) {
        expect_stable(&decoded);
        /* Unknown extensions, which are skipped, may follow. */
        EXPECT(decoded.extended || begins_with_encoding(bytes, length, &decoded));
    }
    return 0;
}

void fuzz_make_seeds(void)
{
    rng random = {1};
    for (uint32_t i = 0; i < 4 * MSG_ROOMS; i++) {
        message sample = extreme_message(MSG_GREETING + i % MSG_ROOMS, &random);
        uint8_t bytes[RS_MAX_PACKET];
        rs_packet packet;
        EXPECT(message_encode(&sample, bytes, &packet));
        fuzz_seed(bytes, packet.length);
    }
}
