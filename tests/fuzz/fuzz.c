#include "tests/fuzz/fuzz.h"

#include "shared/cli/text.h"
#include "shared/hash.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

int LLVMFuzzerInitialize(const int *argc, char ***argv);

int LLVMFuzzerInitialize(const int *argc, char ***argv)
{
    (void)argc;
    (void)argv;
    if (getenv("FUZZ_CORPUS")) {
        fuzz_make_seeds();
    }
    return 0;
}

void fuzz_seed(const void *bytes, size_t length)
{
    uint64_t hash = HASH_START;
    for (size_t i = 0; i < length; i++) {
        hash = hash_byte(hash, ((const uint8_t *)bytes)[i]);
    }
    char path[PATH_MAX] = "";
    text_append(path, sizeof path, "%s/seed-%016" PRIx64, getenv("FUZZ_CORPUS"), hash);
    FILE *file = fopen(path, "wb");
    EXPECT(file && fwrite(bytes, 1, length, file) == length && fclose(file) == 0);
}

void fuzz_fail(const char *file, int line, const char *condition)
{
    fprintf(stderr, "%s:%d: expected %s\n", file, line, condition);
    abort();
}

void expect_sound_packet(const rs_packet *packet, message *decoded)
{
    char reason[RS_TEXT_SIZE];
    EXPECT(packet->channel < RS_CHANNEL_COUNT);
    EXPECT(message_decode(decoded, packet->bytes, packet->length, reason) == RS_OK);
}

void expect_sound_event(const rs_event *event)
{
    EXPECT(text_is_utf8(event->room) && text_is_utf8(event->name) && text_is_utf8(event->text));
}

void expect_sound_reading(const rs_reading *reading)
{
    if (reading->status != RS_STATUS_SYNCED && reading->status != RS_STATUS_HOLDOVER) {
        return;
    }
    EXPECT(reading->bound_ns >= 0);
    EXPECT(reading->changes_ns > reading->local_ns);
    EXPECT(reading->display[0] && reading->display[0] != '-');
    EXPECT(text_is_utf8(reading->phase) && text_is_utf8(reading->label));
}
