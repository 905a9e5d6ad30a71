#include "client/tools/lag/udp.h"

#include "shared/os/clock.h"

#include <errno.h>
#include <string.h>
#include <unistd.h>

#define RECEIVE_BUFFER (4 << 20)

int udp_open(uint16_t port)
{
    struct sockaddr_in address = {
        .sin_family = AF_INET, .sin_port = htons(port), .sin_addr.s_addr = htonl(INADDR_LOOPBACK)};
    int descriptor = socket(AF_INET, SOCK_DGRAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (descriptor < 0) {
        return -1;
    }
    setsockopt(descriptor, SOL_SOCKET, SO_TIMESTAMPNS, &(int){1}, sizeof(int));
    setsockopt(descriptor, SOL_SOCKET, SO_RCVBUF, &(int){RECEIVE_BUFFER}, sizeof(int));
    if (bind(descriptor, (const struct sockaddr *)&address, sizeof address) != 0) {
        int cause = errno;
        close(descriptor);
        errno = cause;
        return -1;
    }
    return descriptor;
}

uint16_t udp_port(int descriptor)
{
    struct sockaddr_in address = {0};
    getsockname(descriptor, (struct sockaddr *)&address, &(socklen_t){sizeof address});
    return ntohs(address.sin_port);
}

/* The kernel's stamp is on the wall clock, which may have stepped since. */
static int64_t age_ns(struct msghdr *message)
{
    struct cmsghdr *control = CMSG_FIRSTHDR(message);
    if (!control || control->cmsg_level != SOL_SOCKET || control->cmsg_type != SCM_TIMESTAMPNS) {
        return 0;
    }
    struct timespec stamp;
    memcpy(&stamp, CMSG_DATA(control), sizeof stamp);
    int64_t age = clock_read(CLOCK_REALTIME) - clock_from_timespec(stamp);
    return age > 0 && age < RS_SECOND ? age : 0;
}

bool udp_receive(int descriptor, udp_arrival *arrival)
{
    _Alignas(struct cmsghdr) char control[CMSG_SPACE(sizeof(struct timespec))];
    struct iovec payload = {.iov_base = arrival->bytes, .iov_len = sizeof arrival->bytes};
    struct msghdr message = {.msg_name = &arrival->sender,
                             .msg_namelen = sizeof arrival->sender,
                             .msg_iov = &payload,
                             .msg_iovlen = 1,
                             .msg_control = control,
                             .msg_controllen = sizeof control};
    ssize_t length = recvmsg(descriptor, &message, 0);
    if (length < 0) {
        return false;
    }
    int64_t waited_ns = age_ns(&message); /* first, so that a stall here only adds delay */
    arrival->arrived_ns = rs_now() - waited_ns;
    arrival->length = (size_t)length;
    return true;
}

void udp_send(int descriptor, const struct sockaddr_in *to, const uint8_t *bytes, size_t length)
{
    sendto(descriptor, bytes, length, 0, (const struct sockaddr *)to, sizeof *to);
}

bool udp_same_address(const struct sockaddr_in *one, const struct sockaddr_in *other)
{
    return one->sin_port == other->sin_port && one->sin_addr.s_addr == other->sin_addr.s_addr;
}
