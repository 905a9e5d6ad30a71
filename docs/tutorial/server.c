/* Owns a round, and tells the time to whoever asks. See ../tutorial.md.
 *     cc server.c -o server $(pkg-config --cflags --libs libenet sdl2)
 *     ./server 0.0.0.0 7350 30       (address, port, seconds in a round) */
#include <SDL.h>
#include <enet/enet.h>
#include <stdio.h>
#include <stdlib.h>

#define SECOND      INT64_C(1000000000)
#define BREAK_NS    (2 * SECOND)
#define MAX_CLIENTS 32

/* Every message is two numbers. On channels of their own, neither kind can hold up the other. */
enum {
    CHANNEL_TIME,  /* the client's time as it asked, and ours as we answered */
    CHANNEL_ROUND, /* our times at which the round begins and ends */
    CHANNEL_COUNT
};

typedef struct {
    ENetHost *host;
    int64_t launched_ns; /* server time counts from here */
    int64_t begins_ns;
    int64_t ends_ns;
} server;

/* A steady clock. The wall clock would not do, for it jumps when it is set. */
static int64_t local_time(void)
{
    int64_t ticks = (int64_t)SDL_GetPerformanceCounter();
    int64_t per_second = (int64_t)SDL_GetPerformanceFrequency();
    return ticks / per_second * SECOND + ticks % per_second * SECOND / per_second;
}

static int64_t server_time(const server *self)
{
    return local_time() - self->launched_ns;
}

static void send_pair(ENetPeer *peer, Uint8 channel, int64_t first, int64_t second)
{
    Uint64 pair[2] = {SDL_SwapBE64((Uint64)first), SDL_SwapBE64((Uint64)second)};
    ENetPacket *packet = enet_packet_create(pair, sizeof pair, ENET_PACKET_FLAG_RELIABLE);
    if (packet && enet_peer_send(peer, channel, packet) < 0) {
        enet_packet_destroy(packet);
    }
    enet_host_flush(peer->host); /* ENet only queues, and a time goes stale in a queue */
}

/* Waiting on the socket, rather than sleeping, answers each request the moment that it comes. */
static void serve(server *self)
{
    ENetEvent event;
    if (enet_host_service(self->host, &event, 10) <= 0) {
        return;
    }
    Uint64 pair[2];
    if (event.type == ENET_EVENT_TYPE_CONNECT) {
        send_pair(event.peer, CHANNEL_ROUND, self->begins_ns, self->ends_ns);
    } else if (event.type == ENET_EVENT_TYPE_RECEIVE && event.packet->dataLength == sizeof pair) {
        SDL_memcpy(pair, event.packet->data, sizeof pair);
        send_pair(event.peer, CHANNEL_TIME, (int64_t)SDL_SwapBE64(pair[0]), server_time(self));
    }
    enet_packet_destroy(event.packet);
}

/* Clients hear when a round ends, never how much is left, which would be wrong by the time that it
 * arrived. And they hear it a break ahead, so that no packet has to be on time. */
static void plan_next_round(server *self, int64_t round_ns)
{
    self->begins_ns = self->ends_ns + BREAK_NS;
    self->ends_ns = self->begins_ns + round_ns;
    for (ENetPeer *peer = self->host->peers; peer < self->host->peers + MAX_CLIENTS; peer++) {
        if (peer->state == ENET_PEER_STATE_CONNECTED) {
            send_pair(peer, CHANNEL_ROUND, self->begins_ns, self->ends_ns);
        }
    }
}

/* Returns -1 unless it is a whole number from 0 to `most`. */
static long parse(const char *text, long most)
{
    char *end = NULL;
    long number = strtol(text, &end, 10);
    return end == text || *end || number < 0 || number > most ? -1 : number;
}

int main(int argc, char **argv)
{
    if (argc != 4 || parse(argv[2], UINT16_MAX) < 0 || parse(argv[3], 3599) < 1) {
        fprintf(stderr, "Usage: server ADDRESS PORT SECONDS   (from 1 to 3599)\n");
        return 2;
    }
    ENetAddress address = {.port = (Uint16)parse(argv[2], UINT16_MAX)};
    int64_t round_ns = parse(argv[3], 3599) * SECOND;
    server self = {.launched_ns = local_time(), .ends_ns = round_ns};
    if (SDL_Init(SDL_INIT_EVENTS) < 0 || enet_initialize() < 0 ||
        enet_address_set_host_ip(&address, argv[1]) < 0 ||
        !(self.host = enet_host_create(&address, MAX_CLIENTS, CHANNEL_COUNT, 0, 0))) {
        fprintf(stderr, "server: cannot listen on %s, port %s\n", argv[1], argv[2]);
        return 1;
    }
    printf("port %u: on this machine the true offset is %.3f ms\n", self.host->address.port,
           (double)-self.launched_ns / 1e6);
    fflush(stdout);

    while (!SDL_QuitRequested()) { /* Ctrl-C */
        serve(&self);
        if (server_time(&self) >= self.ends_ns) {
            plan_next_round(&self, round_ns);
        }
    }
    enet_host_destroy(self.host);
    enet_deinitialize();
    SDL_Quit();
    return 0;
}
