/* All that relies on how ENet works inside, rather than on what its manual promises. */
#ifndef SHARED_OS_ENET_INSIDE_H
#define SHARED_OS_ENET_INSIDE_H

#include <enet/enet.h>
#include <stdbool.h>
#include <stdint.h>

/* An ENet host, with what it takes to drive it. */
typedef struct {
    ENetEvent event; /* first: an intercept has no other way to find this struct */
    ENetHost *host;
    size_t slots;

    enet_uint32 wall_lead_ms; /* ENet's clock minus the steady one, when last seen */
    int64_t stepped_ns;       /* when that last jumped; 0 if it never has */
    ENetPeer *heard;          /* whose round trip the datagram being read may not change */
    enet_uint32 round_trip_ms;
    enet_uint32 variance_ms;
} enet_inside;

void inside_begin(enet_inside *self, ENetHost *enet);

/* Reads one datagram, and before that resends what is due if `resend` is set. */
void inside_service(enet_inside *self, bool resend);

/* For the intercept: call the first at once, and the second if ENet is to have the datagram.
 * `sender` is null for a newcomer. */
void inside_intercepting(enet_inside *self);
void inside_admit(enet_inside *self, ENetPeer *sender);

/* The event of the latest service call, and then any others. False if there are no more. */
bool inside_next_event(enet_inside *self, ENetEvent *event);

/* A flush can make one, by acknowledging a farewell. */
bool inside_has_event(const enet_inside *self);

/* Sends what is queued for one peer, or for all if it is null. */
void inside_flush(enet_inside *self, ENetPeer *peer);

/* Holds ENet's waits to resend.h, and returns how long it is until the first of them ends:
 * INT32_MAX if nothing is unacknowledged. */
int32_t inside_plan_resends(const enet_inside *self, ENetPeer *peer, bool by_client);

/* To the sender of the datagram being read, which had that session. ENet gives both directions the
 * same one, and a client's server is its peer 0. */
#define INSIDE_FAREWELL_BYTES (sizeof(enet_uint16) + sizeof(ENetProtocolDisconnect))
void inside_send_farewell(const enet_inside *self, uint8_t session);

/* ENet resends after the round trip and four times its variance. */
void inside_raise_variance(ENetPeer *peer, enet_uint32 least_ms);

/* How far a packet is ahead of the last that was delivered; negative if it is behind. */
int inside_ahead(const ENetPeer *peer, uint8_t channel, uint16_t sequence);

#endif
