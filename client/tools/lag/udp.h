/* UDP sockets on loopback that know when a datagram arrived. */
#ifndef CLIENT_TOOLS_LAG_UDP_H
#define CLIENT_TOOLS_LAG_UDP_H

#include <netinet/in.h>
#include <stdbool.h>
#include <stdint.h>

typedef struct {
    struct sockaddr_in sender;
    int64_t arrived_ns;
    size_t length;
    uint8_t bytes[UINT16_MAX];
} udp_arrival;

/* Port 0 takes a free one. Returns -1, with errno, on failure. */
int udp_open(uint16_t port);
uint16_t udp_port(int descriptor);

/* Neither blocks. What cannot be sent is lost. */
bool udp_receive(int descriptor, udp_arrival *arrival);
void udp_send(int descriptor, const struct sockaddr_in *to, const uint8_t *bytes, size_t length);

bool udp_same_address(const struct sockaddr_in *one, const struct sockaddr_in *other);

#endif
