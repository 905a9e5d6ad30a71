/* Preloaded into a program, this is a machine whose network comes up when the file that
 * $NETWORK_IS_UP names appears. Every name then stands for 127.0.0.1. No resolver is asked. */
#include <netdb.h>
#include <stdlib.h>
#include <unistd.h>

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

__attribute__((visibility("default"))) int getaddrinfo(const char *name, const char *service,
                                                       const struct addrinfo *wanted,
                                                       struct addrinfo **found)
{
    (void)name, (void)service, (void)wanted;
    static struct sockaddr_in address = {.sin_family = AF_INET};
    static struct addrinfo only = {.ai_addr = (struct sockaddr *)&address};
    const char *sign = getenv("NETWORK_IS_UP");
    address.sin_addr.s_addr = htonl(INADDR_LOOPBACK);
    *found = &only;
    return sign && access(sign, F_OK) == 0 ? 0 : EAI_AGAIN;
}

__attribute__((visibility("default"))) void freeaddrinfo(struct addrinfo *found)
{
    (void)found;
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
