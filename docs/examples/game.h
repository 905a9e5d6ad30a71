/* What game_server.c and game_client.c share. The game: players shoot, and each shot that is fired
 * before the round ends scores a point, even if it arrives after. */
#ifndef GAME_H
#define GAME_H

#include <enet/enet.h>
#include <inttypes.h>
#include <roundsync.h>
#include <stdio.h>
#include <stdlib.h>
#include <threads.h>

#define FRAME_NS   (RS_SECOND / 60)
#define GIVE_UP_NS (30 * RS_SECOND)

/* The game had two channels, and roundsync takes the next two. */
enum {
    CHANNEL_SHOTS,  /* to the server: the server time at which a shot was fired */
    CHANNEL_SCORES, /* to a client: its score */
    CHANNEL_CLOCK,
    CHANNEL_COUNT = CHANNEL_CLOCK + RS_CHANNEL_COUNT
};

/* For the calls that fail only if this program is wrong. */
static inline void must(rs_result result)
{
    if (result < 0) {
        fprintf(stderr, "roundsync: %s\n", rs_strerror(result));
        exit(EXIT_FAILURE);
    }
}

static inline void send_bytes(ENetPeer *peer, int channel, const void *bytes, size_t length)
{
    ENetPacket *packet = enet_packet_create(bytes, length, ENET_PACKET_FLAG_RELIABLE);
    if (packet && enet_peer_send(peer, (enet_uint8)channel, packet) < 0) {
        enet_packet_destroy(packet);
    }
}

/* A roundsync packet already holds the time at which it leaves, so it must not wait in a queue. */
static inline void send_clock_packet(ENetPeer *peer, const rs_packet *packet)
{
    send_bytes(peer, CHANNEL_CLOCK + packet->channel, packet->bytes, packet->length);
    enet_host_flush(peer->host);
}

/* Each of the game's own messages is one big-endian number. */
static inline void send_number(ENetPeer *peer, int channel, int64_t number)
{
    uint8_t bytes[8];
    for (int i = 0; i < 8; i++) {
        bytes[i] = (uint8_t)((uint64_t)number >> (56 - 8 * i));
    }
    send_bytes(peer, channel, bytes, sizeof bytes);
}

static inline int64_t read_number(const ENetPacket *packet)
{
    uint64_t number = 0;
    for (size_t i = 0; i < packet->dataLength; i++) {
        number = number << 8 | packet->data[i];
    }
    return (int64_t)number;
}

/* ENet's timeout for a wait that ends with the earlier of two times. */
static inline enet_uint32 ms_until(int64_t frame_ns, int64_t deadline_ns)
{
    int64_t wait_ns = (deadline_ns < frame_ns ? deadline_ns : frame_ns) - rs_now();
    return wait_ns > 0 ? (enet_uint32)((wait_ns + RS_MILLISECOND - 1) / RS_MILLISECOND) : 0;
}

/* For less than a second. It also stands for a frame's work, during which nobody listens. */
static inline void sleep_for(int64_t wait_ns)
{
    thrd_sleep(&(struct timespec){.tv_nsec = wait_ns > 0 ? (long)wait_ns : 0}, NULL);
}

/* Returns -1 if it is not a port. */
static inline long parse_port(const char *text)
{
    char *end = NULL;
    long port = strtol(text, &end, 10);
    return end == text || *end || port < 0 || port > UINT16_MAX ? -1 : port;
}

#endif
