/* A 60 Hz ENet game server on loopback, with roundsync on two spare channels. It plays one match.
 *     cc game_server.c -o game_server $(pkg-config --cflags --libs roundsync libenet)
 *     ./game_server PORT          (0 picks a free one) */
#include "game.h"

#include <string.h>

#define MAX_PLAYERS   8
#define WINNING_SCORE 5
#define SIMULATE_NS   (4 * RS_MILLISECOND)

typedef struct {
    ENetHost *host;
    rs_authority *clock;
    int64_t scores[MAX_PLAYERS];
    bool won;
    bool finished;
} game;

static rs_authority *create_clock(void)
{
    const rs_phase phases[] = {
        {.name = "warmup", .length_ns = 300 * RS_MILLISECOND, .once = true},
        {.name = "play", .length_ns = 1500 * RS_MILLISECOND},
        {.name = "scores", .length_ns = 300 * RS_MILLISECOND, .between = true},
    };
    rs_match match = {.size = sizeof match,
                      .phases = phases,
                      .phase_count = sizeof phases / sizeof phases[0],
                      .phase_size = sizeof phases[0],
                      .rounds = 2,
                      .start = RS_START_READY};
    rs_authority_config config = {
        .size = sizeof config, .max_peers = MAX_PLAYERS, .lead_ns = 100 * RS_MILLISECOND};
    rs_authority *clock = NULL;
    must(rs_authority_create(&config, rs_now(), &clock));
    must(rs_authority_add_room(clock, &match));
    return clock;
}

/* The command takes effect `lead_ns` later, on every screen at once. */
static void steer(game *self, const char *what, rs_command_type type, int64_t value)
{
    rs_command command = {.size = sizeof command, .type = type, .value = value};
    printf("%s: %s\n", what,
           rs_strerror(rs_authority_command(self->clock, NULL, &command, rs_now())));
}

static void take_shot(game *self, ENetPeer *peer, int64_t stamp_ns, int64_t arrived_ns)
{
    uint32_t player = peer->incomingPeerID;
    rs_verdict verdict = {.size = sizeof verdict};
    if (rs_authority_judge(self->clock, player, "play", stamp_ns, arrived_ns, &verdict) != RS_OK ||
        !verdict.in_time) {
        return;
    }
    send_number(peer, CHANNEL_SCORES, ++self->scores[player]);
    if (self->scores[player] == WINNING_SCORE && verdict.round == 1) {
        self->won = true;
    }
}

/* ENet's number for a peer serves as roundsync's. */
static void receive(game *self, const ENetEvent *event, int64_t arrived_ns)
{
    uint32_t player = event->peer->incomingPeerID;
    if (event->type == ENET_EVENT_TYPE_CONNECT) {
        self->scores[player] = 0;
        must(rs_authority_connect(self->clock, player, arrived_ns));
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        rs_authority_disconnect(self->clock, player);
    } else if (event->channelID >= CHANNEL_CLOCK) {
        /* A bad packet needs nothing from us: a packet marked `close` will follow. */
        rs_authority_receive(self->clock, player, event->packet->data, event->packet->dataLength,
                             arrived_ns);
    } else if (event->channelID == CHANNEL_SHOTS) {
        take_shot(self, event->peer, read_number(event->packet), arrived_ns);
    }
    enet_packet_destroy(event->packet);
}

/* Spends the rest of the frame waiting on the socket, and answers each request as it comes. */
static void listen_until(game *self, int64_t frame_ns)
{
    do {
        ENetEvent event;
        enet_uint32 wait_ms = ms_until(frame_ns, rs_authority_deadline(self->clock));
        if (enet_host_service(self->host, &event, wait_ms) > 0) {
            receive(self, &event, rs_now());
        }
        rs_packet packet = {.size = sizeof packet};
        while (rs_authority_next_packet(self->clock, rs_now(), &packet) == RS_OK) {
            send_clock_packet(&self->host->peers[packet.peer], &packet);
            if (packet.close) {
                enet_peer_disconnect_later(&self->host->peers[packet.peer], 0);
            }
        }
    } while (rs_now() < frame_ns);
}

static void begin_phase(game *self, const rs_event *event)
{
    printf("round %" PRIu32 ": %s\n", event->round, event->name);
    self->finished = strcmp(event->name, "finished") == 0;
    if (event->round == 2 && strcmp(event->name, "play") == 0) {
        steer(self, "time-out", RS_COMMAND_PAUSE, 0);
        steer(self, "extra time", RS_COMMAND_ADD, 250 * RS_MILLISECOND);
    }
}

static void simulate(game *self)
{
    rs_event event = {.size = sizeof event};
    while (rs_authority_next_event(self->clock, rs_now(), &event) == RS_OK) {
        if (event.type == RS_EVENT_PHASE) {
            begin_phase(self, &event);
        }
    }
    rs_reading now = {.size = sizeof now};
    must(rs_authority_read(self->clock, NULL, rs_now(), &now));
    if (now.state == RS_STATE_PAUSED && !now.pending) {
        steer(self, "play on", RS_COMMAND_RESUME, 0);
    }
    /* Naming the step keeps NEXT off the following phase, should this one run out first. */
    if (self->won && now.round == 1 && strcmp(now.phase, "play") == 0 && !now.pending) {
        steer(self, "early win", RS_COMMAND_NEXT, now.step + 1);
    }
    sleep_for(SIMULATE_NS);
}

int main(int argc, char **argv)
{
    long port = argc == 2 ? parse_port(argv[1]) : -1;
    if (port < 0) {
        fprintf(stderr, "Usage: game_server PORT\n");
        return 2;
    }
    ENetAddress address = {.port = (enet_uint16)port};
    game self = {0};
    if (enet_initialize() < 0 || enet_address_set_host_ip(&address, "127.0.0.1") < 0 ||
        !(self.host = enet_host_create(&address, MAX_PLAYERS, CHANNEL_COUNT, 0, 0))) {
        perror("game_server: cannot listen");
        return 1;
    }
    self.clock = create_clock();
    int64_t began_ns = rs_now();
    int64_t server_ns = 0;
    must(rs_authority_server_time(self.clock, began_ns, &server_ns));
    setvbuf(stdout, NULL, _IOLBF, BUFSIZ);
    printf("port %u\noffset %" PRId64 " ns\n", self.host->address.port, server_ns - began_ns);

    for (int64_t frame_ns = began_ns; frame_ns < began_ns + GIVE_UP_NS; frame_ns += FRAME_NS) {
        listen_until(&self, frame_ns);
        simulate(&self);
        if (self.finished && self.host->connectedPeers == 0) {
            break;
        }
    }
    rs_authority_destroy(self.clock);
    enet_host_destroy(self.host);
    enet_deinitialize();
    return self.finished ? 0 : 1;
}
