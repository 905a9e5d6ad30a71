#include "server/web/headers.h"
#include "tests/fuzz/fuzz.h"

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    char *text = strndup((const char *)bytes, length);
    EXPECT(!headers_list_has(text, "gzip") || strcasestr(text, "gzip"));
    char accept[HEADERS_ACCEPT_SIZE];
    if (headers_accept_key(text, accept)) {
        EXPECT(strlen(text) == 24 && strlen(accept) == HEADERS_ACCEPT_SIZE - 1);
    }
    free(text);
    return 0;
}

void fuzz_make_seeds(void)
{
    static const char *const SEEDS[] = {"br, gzip ; q=0.0,*", "GZIP;q=0.5",
                                        "dGhlIHNhbXBsZSBub25jZQ=="};
    for (size_t i = 0; i < sizeof SEEDS / sizeof SEEDS[0]; i++) {
        fuzz_seed(SEEDS[i], strlen(SEEDS[i]));
    }
}
