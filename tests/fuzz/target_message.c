/* A packet is refused in words, or it encodes back to the bytes that it came from. */
#include "shared/cli/text.h"
#include "tests/fuzz/fuzz.h"
#include "tests/support/extreme.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    message decoded;
    char reason[RS_TEXT_SIZE] = "";
    message_time_key(bytes, length);
    if (message_decode(&decoded, bytes, length, reason) != RS_OK) {
        EXPECT(reason[0] && text_is_utf8(reason));
    } else if (decoded.type < MSG_FIRST_OPTIONAL) {
        uint8_t again[RS_MAX_PACKET];
        rs_packet packet;
        EXPECT(message_encode(&decoded, again, &packet));
        /* Shorter by any extensions, which are skipped. */
        EXPECT(packet.length <= length && memcmp(again, bytes, packet.length) == 0);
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
