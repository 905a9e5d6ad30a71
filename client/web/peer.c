/* The Worker's part: a replica and its link, over WebSockets. */
#include "client/core/link.h"
#include "client/web/chimes.h"
#include "client/web/host.h"
#include "client/web/requests.h"
#include "client/web/screen.h"
#include "shared/nanos.h"

#include <stdlib.h>
#include <string.h>

/* Nobody stands by a television to reload it once the missing room has been added. */
#define RETRY_REFUSAL_NS (5 * RS_SECOND)

static struct {
    server_link *link;
    int64_t slept_ns;  /* the clock's, when the link was made */
    int64_t relink_ns; /* when to make another */
    chimes cues;
    bool changed;
} peer;

static void hear(void *user, const rs_event *event)
{
    (void)user;
    peer.changed = true;
    board_hear(&screen.known, event);
    requests_hear(event);
    if (event->type == RS_EVENT_REFUSED) {
        peer.relink_ns = event->local_ns + RETRY_REFUSAL_NS;
    } else if (event->type == RS_EVENT_SYNCED && screen.clock.doubted_ns > 0 &&
               screen.clock.slept_ns == peer.slept_ns) {
        screen.clock.doubted_ns = 0;
        peer.cues = (chimes){0}; /* they may have followed a jump that was no sleep */
    }
}

/* After a sleep a socket may be dead and look open, and a new connection brings a new sync. */
static int64_t now_with_link(void)
{
    int64_t now_ns = local_clock_now(&screen.clock);
    if (now_ns >= peer.relink_ns || screen.clock.slept_ns != peer.slept_ns) {
        link_destroy(peer.link);
        link_owner owner = {.dial = socket_dial, .hang_up = socket_hang_up, .hear = hear};
        peer.link = link_create(screen.replica, owner);
        if (!peer.link) {
            __builtin_trap();
        }
        peer.slept_ns = screen.clock.slept_ns;
        peer.relink_ns = RS_NEVER;
        peer.changed = true;
    }
    return now_ns;
}

static rs_role role_named(const char *name)
{
    return strcmp(name, "player") == 0       ? RS_ROLE_PLAYER
           : strcmp(name, "controller") == 0 ? RS_ROLE_CONTROLLER
                                             : RS_ROLE_WATCHER;
}

/* Returns null, or why not. */
const char *EXPORT(peer_start)(const char *server, const char *room, const char *name,
                               const char *role, const uint64_t *id, bool signs, double step_ms)
{
    rs_client_config config = {.size = sizeof config,
                               .room = room,
                               .name = name,
                               .role = role_named(role),
                               .sign = signs ? sign_bytes : NULL,
                               .id = *id,
                               .resolution_ns = from_ms(step_ms)};
    rs_result result = rs_replica_create(&config, &screen.replica);
    if (result != RS_OK) {
        return result == RS_ERR_TEXT ? "a name may be at most 63 bytes long" : rs_strerror(result);
    }
    screen.clock = local_clock_make(config.resolution_ns);
    screen.known = (board){.server = strdup(server),
                           .name = strdup(name),
                           .watching = config.role != RS_ROLE_PLAYER,
                           .touch = true};
    return NULL;
}

/* Hangs up, and leaves the instance fit for another peer_start. */
void EXPORT(peer_stop)(void)
{
    link_destroy(peer.link);
    rs_replica_destroy(screen.replica);
    free((char *)screen.known.server);
    free((char *)screen.known.name);
    requests_forget();
    memset(&peer, 0, sizeof peer);
}

void EXPORT(peer_opened)(void)
{
    link_connected(peer.link, local_clock_now(&screen.clock));
}

void EXPORT(peer_receive)(int line, const uint8_t *bytes, size_t length, double stamp_ms)
{
    int64_t arrived_ns = local_clock_at(&screen.clock, stamp_ms);
    int64_t now_ns = local_clock_now(&screen.clock);
    /* What lay in the socket through a sleep has no known time of arrival. */
    if (screen.clock.slept_ns == peer.slept_ns) {
        link_receive(peer.link, line, bytes, length, arrived_ns, now_ns);
        peer.changed = true;
    }
}

void EXPORT(peer_closed)(int line)
{
    link_closed(peer.link, line);
}

/* After anything else has been called. Returns the milliseconds until it is next due. */
double EXPORT(peer_turn)(void)
{
    rs_packet packet = {.size = sizeof packet};
    while (rs_replica_next_packet(screen.replica, now_with_link(), &packet) == RS_OK) {
        int line = link_live_line(peer.link);
        if (line != LINK_NO_LINE) {
            socket_send(line, packet.bytes, packet.length);
        }
    }
    int64_t now_ns = now_with_link();
    link_service(peer.link, now_ns);
    rs_reading reading = screen_read(now_ns);
    board_follow(&screen.known, &reading, 0);
    int64_t due_ns = min_i64(link_deadline(peer.link), chimes_advance(&peer.cues, now_ns));
    return to_ms(due_ns - now_ns);
}

/* Is the page's copy out of date? */
bool EXPORT(peer_take_change)(void)
{
    bool changed = peer.changed;
    peer.changed = false;
    return changed;
}
