#include "shared/cli/web_link.h"

#include "shared/cli/text.h"
#include "shared/os/address.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <ifaddrs.h>
#include <net/if.h>
#include <string.h>
#include <strings.h>

#ifndef WITHOUT_WEB
#include <qrencode.h>
#endif

#define HOST_SIZE 254

static bool means_this_machine(const char *host)
{
    struct in_addr address;
    if (inet_pton(AF_INET, host, &address) != 1) {
        return !host[0] || strcasecmp(host, "localhost") == 0;
    }
    return address.s_addr == INADDR_ANY || address_is_loopback(address);
}

/* Hardware is listed before the bridges of containers, and a tunnel cannot broadcast. */
static void find_lan_address(char host[HOST_SIZE])
{
    const unsigned wanted = IFF_RUNNING | IFF_BROADCAST;
    struct sockaddr_in found = {.sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct ifaddrs *all = NULL;
    getifaddrs(&all);
    for (const struct ifaddrs *one = all; one; one = one->ifa_next) {
        if (one->ifa_addr && one->ifa_addr->sa_family == AF_INET &&
            (one->ifa_flags & wanted) == wanted) {
            memcpy(&found, one->ifa_addr, sizeof found);
            break;
        }
    }
    freeifaddrs(all);
    inet_ntop(AF_INET, &found.sin_addr, host, HOST_SIZE);
}

web_link web_link_make(const char *host, uint16_t port, bool loopback)
{
    char name[HOST_SIZE] = "";
    host = host && *host ? host : "127.0.0.1";
    text_append(name, sizeof name, "%.*s", (int)strcspn(host, ":"), host);
    if (!loopback && means_this_machine(name)) {
        find_lan_address(name);
    }
    web_link made = {.local = loopback || means_this_machine(name)};
    text_append(made.text, sizeof made.text, "http://%s:%u/", name, port);
    return made;
}

void web_link_append(char *link, size_t size, const char *before, const void *bytes, size_t length)
{
    text_append(link, size, "%s", before);
    for (const unsigned char *at = bytes; length > 0; at++, length--) {
        bool plain = isalnum(*at) || (*at && strchr("-._~", *at));
        text_append(link, size, plain ? "%c" : "%%%02X", *at);
    }
}

bool qr_code_make(qr_code *code, const char *text)
{
    *code = (qr_code){0};
#ifndef WITHOUT_WEB
    QRcode *made = QRcode_encodeString(text, 0, QR_ECLEVEL_L, QR_MODE_8, 1);
    if (made && made->width + 2 * QR_MARGIN <= QR_MOST_MODULES) {
        code->side = made->width + 2 * QR_MARGIN;
        for (int i = 0; i < made->width * made->width; i++) {
            code->dark[QR_MARGIN + i / made->width][QR_MARGIN + i % made->width] =
                made->data[i] & 1;
        }
    }
    QRcode_free(made);
#else
    (void)text;
#endif
    return code->side > 0;
}
