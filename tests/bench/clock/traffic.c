/* Stands between one client and the server, and counts bytes with their IP and UDP headers. */
#include "client/tools/lag/udp.h"
#include "tests/bench/clock/bench.h"

#include <poll.h>

#define HEADER_BYTES 28
#define POLL_MS      100

int64_t count_traffic(int listener, uint16_t server_port, int64_t from_ns, int64_t end_ns)
{
    struct sockaddr_in server = {.sin_family = AF_INET,
                                 .sin_port = htons(server_port),
                                 .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    struct sockaddr_in client = {0};
    udp_arrival arrival;
    int64_t bytes = 0;
    while (rs_now() < end_ns) {
        poll(&(struct pollfd){.fd = listener, .events = POLLIN}, 1, POLL_MS);
        if (udp_receive(listener, &arrival)) {
            bool down = udp_same_address(&arrival.sender, &server);
            client = down ? client : arrival.sender;
            udp_send(listener, down ? &client : &server, arrival.bytes, arrival.length);
            bytes += arrival.arrived_ns >= from_ns ? (int64_t)arrival.length + HEADER_BYTES : 0;
        }
    }
    return bytes;
}
