/* Any bytes from a peer, in pieces of any size, give events in order and leave its slot free. */
#include "server/web/websockets.h"
#include "shared/nanos.h"
#include "shared/os/wait.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

static void hear(void *user, const host_event *event)
{
    bool *open = user;
    EXPECT(*open == (event->type != HOST_CONNECTED));
    EXPECT(event->type != HOST_PACKET || event->length <= RS_MAX_PACKET);
    *open = event->type != HOST_CLOSED;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length)
{
    int ends[2];
    int set = wait_set_open();
    bool open = false;
    websockets *peers = websockets_open(1, set);
    EXPECT(peers && socketpair(AF_UNIX, SOCK_STREAM, 0, ends) == 0);
    websockets_begin(peers, hear, &open);
    websockets_adopt(peers, ends[0]);
    EXPECT(open);
    for (size_t at = 1, piece = 0; at < length; at += piece) {
        piece = (size_t)min_i64(bytes[0] + 1, (int64_t)(length - at));
        send(ends[1], bytes + at, piece, MSG_NOSIGNAL);
        websockets_read(peers, 0);
    }
    close(ends[1]);
    int turns = 0;
    while (open) {
        EXPECT(turns++ < MOST_TURNS);
        websockets_read(peers, 0);
    }
    EXPECT(!open);
    websockets_close(peers);
    close(set);
    return 0;
}

/* The size of a piece; then a message in two fragments around a ping, and a close. */
void fuzz_make_seeds(void)
{
    static const uint8_t SEED[] = "\7"
                                  "\x02\x82MASKab\x89\x81MASKp\x80\x82MASKcd\x88\x80MASK";
    fuzz_seed(SEED, sizeof SEED - 1);
}
