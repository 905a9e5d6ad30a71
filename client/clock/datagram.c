#include "client/clock/datagram.h"

#include "shared/nanos.h"
#include "shared/wire.h"

#define REQUEST_TAG UINT32_C(0x5253433f) /* "RSC?" */
#define REPLY_TAG   UINT32_C(0x52534321) /* "RSC!" */

/* A request is a reply left blank, so that an answer to a forged address amplifies nothing. */
static bool describe(wire way, uint32_t wanted_tag, clock_reply *fields)
{
    uint32_t tag = wanted_tag;
    uint32_t resolution_ns = (uint32_t)fields->resolution_ns;
    wire_uint(&way, &tag, 4, UINT32_MAX);
    wire_uint(&way, &fields->id, 4, UINT32_MAX);
    wire_i64(&way, &fields->received_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    wire_i64(&way, &fields->sent_ns, -MAX_SERVER_NS, MAX_SERVER_NS);
    wire_uint(&way, &resolution_ns, 4, RS_MAX_RESOLUTION);
    fields->resolution_ns = resolution_ns;
    return !way.fault && way.used == way.size && tag == wanted_tag;
}

void datagram_write_request(uint32_t id, uint8_t bytes[RS_CLOCK_DATAGRAM])
{
    describe(wire_writer(bytes, RS_CLOCK_DATAGRAM), REQUEST_TAG, &(clock_reply){.id = id});
}

void datagram_write_reply(clock_reply reply, uint8_t bytes[RS_CLOCK_DATAGRAM])
{
    describe(wire_writer(bytes, RS_CLOCK_DATAGRAM), REPLY_TAG, &reply);
}

bool datagram_read_request(const void *bytes, size_t length, uint32_t *id)
{
    clock_reply blank = {0};
    bool is_request = describe(wire_reader(bytes, length), REQUEST_TAG, &blank);
    *id = blank.id;
    return is_request;
}

bool datagram_read_reply(const void *bytes, size_t length, clock_reply *reply)
{
    *reply = (clock_reply){0};
    return describe(wire_reader(bytes, length), REPLY_TAG, reply);
}
