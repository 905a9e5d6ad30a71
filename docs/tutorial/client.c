/* Learns the server's clock from ten samples, and draws its countdown. See ../tutorial.md.
 *     cc client.c -o client $(pkg-config --cflags --libs libenet sdl2)
 *     ./client 127.0.0.1 7350 [X]    (host, port, the window's left edge) */
#include <SDL.h>
#include <enet/enet.h>
#include <stdio.h>

#define SECOND  INT64_C(1000000000)
#define SAMPLES 10

enum {
    CHANNEL_TIME,  /* our time as we asked, and the server's as it answered */
    CHANNEL_ROUND, /* the server times at which the round begins and ends */
    CHANNEL_COUNT
};

typedef struct {
    ENetHost *host;
    ENetPeer *server;
    int samples;
    int64_t offset_ns; /* server time minus local time */
    int64_t trip_ns;
    int64_t begins_ns, ends_ns;
} client;

static int64_t local_time(void)
{
    int64_t ticks = (int64_t)SDL_GetPerformanceCounter();
    int64_t per_second = (int64_t)SDL_GetPerformanceFrequency();
    return ticks / per_second * SECOND + ticks % per_second * SECOND / per_second;
}

static void ask_the_time(client *self)
{
    Uint64 pair[2] = {SDL_SwapBE64((Uint64)local_time())};
    ENetPacket *packet = enet_packet_create(pair, sizeof pair, ENET_PACKET_FLAG_RELIABLE);
    if (packet && enet_peer_send(self->server, CHANNEL_TIME, packet) < 0) {
        enet_packet_destroy(packet);
    }
    enet_host_flush(self->host); /* ENet only queues, and a time goes stale in a queue */
}

/* The server read its clock while the request was away. Guess halfway, and take the mean. */
static void take_sample(client *self, int64_t asked_ns, int64_t server_ns, int64_t back_ns)
{
    int64_t trip_ns = back_ns - asked_ns;
    self->offset_ns += (server_ns - (asked_ns + trip_ns / 2)) / SAMPLES;
    self->trip_ns += trip_ns / SAMPLES;
    if (++self->samples < SAMPLES) {
        ask_the_time(self);
    }
}

/* Waits on the socket: a reply that lay there until the next frame would be stamped late. */
static void receive(client *self, Uint32 wait_ms)
{
    ENetEvent event = {0};
    enet_host_service(self->host, &event, wait_ms);
    int64_t now_ns = local_time();
    Uint64 pair[2];
    if (event.type == ENET_EVENT_TYPE_CONNECT) {
        ask_the_time(self);
    } else if (event.type == ENET_EVENT_TYPE_RECEIVE && event.packet->dataLength == sizeof pair) {
        SDL_memcpy(pair, event.packet->data, sizeof pair);
        int64_t first = (int64_t)SDL_SwapBE64(pair[0]), second = (int64_t)SDL_SwapBE64(pair[1]);
        if (event.channelID == CHANNEL_TIME) {
            take_sample(self, first, second, now_ns);
        } else {
            self->begins_ns = first;
            self->ends_ns = second;
        }
    }
    enet_packet_destroy(event.packet);
}

static SDL_Renderer *open_window(int x)
{
    SDL_Init(SDL_INIT_VIDEO);
    SDL_Window *window = SDL_CreateWindow("Countdown", x, 100, 396, 156, SDL_WINDOW_RESIZABLE);
    SDL_Renderer *renderer = SDL_CreateRenderer(window, -1, 0);
    if (!renderer) {
        fprintf(stderr, "client: no window: %s\n", SDL_GetError());
        exit(1);
    }
    SDL_RenderSetLogicalSize(renderer, 33, 13);
    return renderer;
}

/* As "00:29.4". A glyph is 3 by 5 pixels, with an octal digit for each row. */
static void draw(SDL_Renderer *renderer, int64_t left_ns)
{
    static const int GLYPHS[] = {000002, 0,      075557, 026227, 071747, 071717, 055711,
                                 074717, 074757, 071111, 075757, 075717, 002020}; /* '.' to ':' */
    unsigned tenths = (unsigned)((SDL_max(left_ns, 0) + 99999999) / 100000000);   /* rounded up */
    char text[24];
    snprintf(text, sizeof text, "%02u:%02u.%u", tenths / 600, tenths / 10 % 60, tenths % 10);
    SDL_SetRenderDrawColor(renderer, tenths > 0 ? 20 : 170, 24, 36, 255);
    SDL_RenderClear(renderer);
    SDL_SetRenderDrawColor(renderer, 255, 255, 255, 255);
    for (int i = 0; text[i]; i++) {
        for (int bit = 0; bit < 15; bit++) {
            if (GLYPHS[text[i] - '.'] >> bit & 1) {
                SDL_RenderFillRect(renderer, &(SDL_Rect){5 + 4 * i - bit % 3, 8 - bit / 3, 1, 1});
            }
        }
    }
    SDL_RenderPresent(renderer);
}

int main(int argc, char **argv)
{
    if (argc < 3 || SDL_atoi(argv[2]) < 1 || SDL_atoi(argv[2]) > UINT16_MAX) {
        fprintf(stderr, "Usage: client HOST PORT [X]\n");
        return 2;
    }
    ENetAddress address = {.port = (Uint16)SDL_atoi(argv[2])};
    client self = {0};
    if (enet_initialize() < 0 || enet_address_set_host(&address, argv[1]) < 0 ||
        !(self.host = enet_host_create(NULL, 1, CHANNEL_COUNT, 0, 0)) ||
        !(self.server = enet_host_connect(self.host, &address, CHANNEL_COUNT, 0))) {
        fprintf(stderr, "client: cannot connect to %s\n", argv[1]);
        return 1;
    }
    for (int64_t give_up_ns = local_time() + 20 * SECOND; self.samples < SAMPLES;) {
        receive(&self, 1);
        if (local_time() > give_up_ns) {
            fprintf(stderr, "client: the server does not answer\n");
            return 1;
        }
    }
    printf("offset %.3f ms, round trip %.3f ms\n", (double)self.offset_ns / 1e6,
           (double)self.trip_ns / 1e6);
    fflush(stdout);

    SDL_Renderer *renderer = open_window(argc > 3 ? SDL_atoi(argv[3]) : 100);
    while (!SDL_QuitRequested()) {
        int64_t server_ns = local_time() + self.offset_ns;
        draw(renderer, server_ns < self.begins_ns ? 0 : self.ends_ns - server_ns);
        SDL_FlushEvents(SDL_QUIT + 1, SDL_LASTEVENT); /* a game would take its input here */
        receive(&self, 8);
    }
    enet_peer_disconnect_now(self.server, 0);
    enet_host_destroy(self.host);
    enet_deinitialize();
    SDL_DestroyRenderer(renderer);
    SDL_Quit();
    return 0;
}
