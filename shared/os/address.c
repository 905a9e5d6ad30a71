#include "shared/os/address.h"

#include "shared/checks.h"

#include <errno.h>
#include <netdb.h>
#include <stdlib.h>
#include <string.h>

#define MAX_HOST_LENGTH 253

rs_result address_lookup(const char *name, uint16_t port, struct sockaddr_in *address)
{
    struct addrinfo wanted = {.ai_family = AF_INET, .ai_socktype = SOCK_DGRAM};
    struct addrinfo *found = NULL;
    int failure = getaddrinfo(name, NULL, &wanted, &found);
    errno = failure == EAI_AGAIN ? EAGAIN : 0;
    REQUIRE(!failure, RS_ERR_RESOLVE);
    memcpy(address, found->ai_addr, sizeof *address);
    address->sin_port = htons(port);
    freeaddrinfo(found);
    return RS_OK;
}

rs_result address_parse(const char *text, struct sockaddr_in *address)
{
    text = text ? text : "";
    size_t length = strcspn(text, ":");
    REQUIRE(length <= MAX_HOST_LENGTH, RS_ERR_ADDRESS);
    char name[MAX_HOST_LENGTH + 1] = "";
    memcpy(name, text, length);

    long port = RS_DEFAULT_PORT;
    if (text[length]) {
        char *end = NULL;
        port = strtol(text + length + 1, &end, 10);
        REQUIRE(!*end && port >= 1 && port <= UINT16_MAX, RS_ERR_ADDRESS);
    }
    return address_lookup(length ? name : "127.0.0.1", (uint16_t)port, address);
}
