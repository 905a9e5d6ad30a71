/* Looks into a raw datagram before ENet does.
 *
 * ENet allocates a fragmented packet's full size on its first fragment, and does not count empty
 * packets against its limits, so a few datagrams can make it hoard hundreds of megabytes. The
 * protocol needs only whole, reliable packets: everything else stops here. */
#ifndef SHARED_OS_GUARD_H
#define SHARED_OS_GUARD_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define GUARD_MAX_DATAGRAM 1400
#define GUARD_MAX_PACKETS  (GUARD_MAX_DATAGRAM / 7) /* a 6-byte header and a byte each */
#define GUARD_NO_PEER      0xfff

typedef struct {
    const uint8_t *bytes;
    uint16_t length;
    uint16_t sequence;
    uint8_t channel;
} guard_packet;

typedef struct {
    uint32_t peer; /* the slot that it claims to be for, or GUARD_NO_PEER */
    uint8_t session;
    bool connects;
    bool verifies;
    bool disconnects;
    uint32_t connect_id; /* if it connects or verifies, as ENet keeps it */
    size_t count;
    guard_packet packets[GUARD_MAX_PACKETS];
} guard_report;

/* Returns null, or why the datagram must be dropped. `report->peer` is set either way. */
const char *guard_inspect(const uint8_t *datagram, size_t length, guard_report *report);

#endif
