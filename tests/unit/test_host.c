#include "shared/os/host.h"
#include "tests/support/test.h"

#include <poll.h>

TestSuite(host, .timeout = TEST_TIMEOUT);

static host *bound_host(struct sockaddr_in *address)
{
    host *made = host_create(1);
    socklen_t size = sizeof *address;
    *address =
        (struct sockaddr_in){.sin_family = AF_INET, .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    cr_assert(made && bind(host_socket(made), (struct sockaddr *)address, size) == 0);
    cr_assert_eq(getsockname(host_socket(made), (struct sockaddr *)address, &size), 0);
    return made;
}

static bool gets_connected(host *which)
{
    bool connected = false;
    host_event event;
    poll(&(struct pollfd){.fd = host_socket(which), .events = POLLIN}, 1, 10);
    host_service(which);
    while (host_next_event(which, &event)) {
        connected |= event.type == HOST_CONNECTED;
    }
    host_flush(which);
    return connected;
}

static bool takes_a_call(bool while_dialling)
{
    struct sockaddr_in addresses[3];
    host *called = bound_host(&addresses[0]);
    host *caller = bound_host(&addresses[1]);
    host *deaf = bound_host(&addresses[2]);
    cr_assert(!while_dialling || host_dial(called, addresses[2]));
    cr_assert(host_dial(caller, addresses[0]));
    bool connected = false;
    for (int turn = 0; turn < 10 && !connected; turn++) {
        gets_connected(caller);
        connected = gets_connected(called);
    }
    host_destroy(called);
    host_destroy(caller);
    host_destroy(deaf);
    return connected;
}

Test(host, one_that_dials_takes_no_calls)
{
    cr_expect(takes_a_call(false));
    cr_expect_not(takes_a_call(true));
}
