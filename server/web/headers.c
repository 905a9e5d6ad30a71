#include "server/web/headers.h"

#include <nettle/sha1.h>
#include <sodium.h>
#include <string.h>
#include <strings.h>

#define BLANKS " \t"

/* RFC 6455, section 1.3 */
#define KEY_BYTES  16
#define KEY_SUFFIX "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"

/* `rest` is what follows a token, such as " ; q=0.0". */
static bool weighs_nothing(const char *rest)
{
    rest += strspn(rest, BLANKS ";");
    return strncasecmp(rest, "q=", 2) == 0 && strchr(BLANKS ",", rest[2 + strspn(rest + 2, "0.")]);
}

bool headers_list_has(const char *list, const char *token)
{
    for (const char *item = list; *item; item += strcspn(item, ",")) {
        item += strspn(item, BLANKS ",");
        size_t length = strcspn(item, BLANKS ",;");
        if (length == strlen(token) && strncasecmp(item, token, length) == 0) {
            return !weighs_nothing(item + length);
        }
    }
    return false;
}

bool headers_accept_key(const char *key, char accept[HEADERS_ACCEPT_SIZE])
{
    uint8_t bytes[SHA1_DIGEST_SIZE];
    size_t length = 0;
    if (sodium_base642bin(bytes, sizeof bytes, key, strlen(key), NULL, &length, NULL,
                          sodium_base64_VARIANT_ORIGINAL) != 0 ||
        length != KEY_BYTES) {
        return false;
    }
    struct sha1_ctx hash;
    sha1_init(&hash);
    sha1_update(&hash, strlen(key), (const uint8_t *)key);
    sha1_update(&hash, strlen(KEY_SUFFIX), (const uint8_t *)KEY_SUFFIX);
    sha1_digest(&hash, sizeof bytes, bytes);
    sodium_bin2base64(accept, HEADERS_ACCEPT_SIZE, bytes, sizeof bytes,
                      sodium_base64_VARIANT_ORIGINAL);
    return true;
}
