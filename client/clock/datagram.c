#include "client/clock/datagram.h"

#include "shared/nanos.h"
#include "shared/wire.h"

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

void datagram_write(datagram_tag tag, clock_reply fields, uint8_t bytes[RS_CLOCK_DATAGRAM])
{
    describe(wire_writer(bytes, RS_CLOCK_DATAGRAM), tag, &fields);
}

bool datagram_read(datagram_tag tag, const void *bytes, size_t length, clock_reply *fields)
{
    *fields = (clock_reply){0};
    return describe(wire_reader(bytes, length), tag, fields);
}
