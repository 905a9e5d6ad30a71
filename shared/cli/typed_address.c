#include "shared/cli/typed_address.h"

#include "shared/cli/text.h"
#include "shared/cli/typed.h"

#include <arpa/inet.h>
#include <ctype.h>
#include <stdlib.h>
#include <string.h>

static bool is_ipv6(const char *server)
{
    struct in6_addr unused;
    return *server == '[' || strstr(server, "::") || inet_pton(AF_INET6, server, &unused) == 1;
}

static bool take_server(char *link, typed_address *address, problem *why)
{
    link[strcspn(link, "?#")] = '\0';
    char *scheme_end = strstr(link, "://");
    char *server = scheme_end ? scheme_end + strlen("://") : link;
    server[strcspn(server, "/")] = '\0';
    if (is_ipv6(server)) {
        return problem_set(why, "%s: ENet has no IPv6; give an IPv4 address or a name", server);
    }
    text_append(address->server, sizeof address->server, "%s", server);
    return strlen(server) < sizeof address->server || problem_set(why, "the address is too long");
}

/* Decodes one byte of a query, and moves past it. */
static char take_byte(const char **at)
{
    char letter = *(*at)++;
    if (letter == '%' && isxdigit((unsigned char)(*at)[0]) && isxdigit((unsigned char)(*at)[1])) {
        char hex[] = {(*at)[0], (*at)[1], '\0'};
        *at += 2;
        return (char)strtol(hex, NULL, 16);
    }
    return (char)(letter == '+' ? ' ' : letter);
}

static bool take_room(const char *link, typed_address *address, problem *why)
{
    const char *at = link + strcspn(link, "?#");
    while (*at && *at != '#' && !typed_take(&at, "?room=") && !typed_take(&at, "&room=")) {
        at++;
    }
    for (size_t length = 0; !strchr("&#", *at); length++) {
        if (length == sizeof address->room - 1) {
            return problem_set(why, "the name of the link's room is too long");
        }
        address->room[length] = take_byte(&at);
    }
    return text_is_utf8(address->room) || problem_set(why, "the link's room is not UTF-8 text");
}

bool typed_address_parse(const char *text, typed_address *address, problem *why)
{
    *address = (typed_address){0};
    char *folded = typed_fold(text);
    if (!folded) {
        return problem_set(why, "the address is not UTF-8 text");
    }
    bool taken = take_server(folded, address, why) && take_room(text, address, why);
    free(folded);
    return taken;
}
