/* roundsync-lag between plain UDP sockets. */
#include "tests/support/process.h"

#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

TestSuite(lag, .timeout = TEST_TIMEOUT);

#define CLIENTS 50

typedef struct {
    int64_t sent_ns;
    int client;
} probe;

static struct sockaddr_in address_of(const endpoint *place)
{
    return (struct sockaddr_in){.sin_family = AF_INET,
                                .sin_port = htons((uint16_t)strtol(place->port, NULL, 10)),
                                .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
}

/* Binds `place`, and fills in its port if that was empty. */
static int open_socket(endpoint *place)
{
    struct sockaddr_in address = address_of(place);
    struct timeval patience = {.tv_sec = PATIENCE_NS / RS_SECOND};
    int descriptor = socket(AF_INET, SOCK_DGRAM, 0);
    cr_assert_eq(bind(descriptor, (struct sockaddr *)&address, sizeof address), 0);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &patience, sizeof patience);
    getsockname(descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    snprintf(place->port, sizeof place->port, "%d", ntohs(address.sin_port));
    snprintf(place->address, sizeof place->address, "127.0.0.1:%s", place->port);
    return descriptor;
}

static void send_probe(int descriptor, struct sockaddr_in to, int client)
{
    probe sent = {.sent_ns = rs_now(), .client = client};
    cr_assert_gt(sendto(descriptor, &sent, sizeof sent, 0, (struct sockaddr *)&to, sizeof to), 0);
}

static int receive_probe(int descriptor, int64_t least_delay_ns, struct sockaddr_in *from)
{
    probe received;
    cr_assert_eq(recvfrom(descriptor, &received, sizeof received, 0, (struct sockaddr *)from,
                          &(socklen_t){sizeof *from}),
                 sizeof received);
    cr_expect_geq(rs_now() - received.sent_ns, least_delay_ns);
    return received.client;
}

Test(lag, each_client_gets_its_own_reply_and_never_early)
{
    sandbox *box = sandbox_open();
    endpoint server = {0};
    int serving = open_socket(&server);
    endpoint relay = process_relay(box, &server, "asymmetric");

    int clients[CLIENTS];
    struct sockaddr_in from;
    for (int i = 0; i < CLIENTS; i++) {
        clients[i] = open_socket(&(endpoint){0});
        send_probe(clients[i], address_of(&relay), i);
    }
    for (int i = 0; i < CLIENTS; i++) {
        int client = receive_probe(serving, MS(50), &from);
        send_probe(serving, from, client);
    }
    for (int i = 0; i < CLIENTS; i++) {
        cr_expect_eq(receive_probe(clients[i], MS(10), &from), i);
    }
    process_stop(relay.process);
}

Test(lag, outlasts_a_server_that_is_down)
{
    sandbox *box = sandbox_open();
    endpoint server = {0};
    int serving = open_socket(&server);
    endpoint relay = process_relay(box, &server, "far");
    int client = open_socket(&(endpoint){0});

    close(serving);
    send_probe(client, address_of(&relay), 1);
    process_sleep(MS(200));
    serving = open_socket(&server);
    send_probe(client, address_of(&relay), 2);
    struct sockaddr_in from;
    while (receive_probe(serving, MS(100), &from) != 2) {
    }
    process_stop(relay.process);
}
