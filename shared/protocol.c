#include "shared/protocol.h"

#include "shared/layout.h"
#include "shared/utf8.h"

#include <string.h>

#define MAGIC               UINT32_C(0x5253594e) /* "RSYN" */
#define VERSION_2_EXTENSION 2
#define CRITICAL_EXTENSION  0x80

static bool is_supported(version_range versions)
{
    return versions.oldest <= PROTOCOL_VERSION && OLDEST_VERSION <= versions.newest;
}

/* Frozen for all versions, so that any two releases can tell each other that they differ. */
static void wire_versions(wire *w, version_range *versions)
{
    uint32_t magic = MAGIC;
    wire_u32(w, &magic);
    wire_require(w, magic == MAGIC, "it is not roundsync's");
    wire_uint(w, &versions->oldest, 2, UINT16_MAX);
    wire_uint(w, &versions->newest, 2, UINT16_MAX);
}

static void wire_head(wire *w, message *m)
{
    WIRE_ENUM(w, m->type, UINT8_MAX);
    if (m->type >= MSG_GREETING && m->type <= MSG_REFUSAL) {
        wire_versions(w, &m->versions);
    }
}

static void write_extension(wire *w, message *m, layout_fn *fields)
{
    wire measure = wire_writer(NULL, 0);
    fields(&measure, m);
    wire_byte(w, VERSION_2_EXTENSION, UINT8_MAX);
    wire_uint(w, &(uint32_t){(uint32_t)measure.used}, 2, UINT16_MAX);
    fields(w, m);
}

bool message_encode(message *self, uint8_t buffer[RS_MAX_PACKET], rs_packet *packet)
{
    const layout *parts = layout_of(self->type);
    wire w = wire_writer(buffer, RS_MAX_PACKET);
    wire_head(&w, self);
    parts->fields(&w, self);
    if (self->extended && parts->extension) {
        write_extension(&w, self, parts->extension);
    }
    *packet = (rs_packet){.size = sizeof *packet,
                          .channel = parts->channel,
                          .bytes = buffer,
                          .length = w.fault ? 0 : w.used};
    return !w.fault;
}

static void read_extension(wire *w, message *m, layout_fn *fields)
{
    uint32_t length = 0;
    uint8_t tag = wire_byte(w, 0, UINT8_MAX);
    wire_uint(w, &length, 2, UINT16_MAX);
    wire inside = wire_reader(w->in + w->used, length);
    wire_skip(w, length);
    wire_require(w, !(tag & CRITICAL_EXTENSION), "it has an unknown critical extension");
    if (!w->fault && tag == VERSION_2_EXTENSION && fields) {
        fields(&inside, m);
        w->fault = inside.fault;
        m->extended = true;
    }
}

static rs_result explain(char reason[RS_TEXT_SIZE], rs_result result, const char *cause)
{
    utf8_copy(reason, RS_TEXT_SIZE, rs_strerror(result));
    utf8_append(reason, RS_TEXT_SIZE, ": ");
    utf8_append(reason, RS_TEXT_SIZE, cause);
    return result;
}

static void append_versions(char reason[RS_TEXT_SIZE], version_range versions)
{
    utf8_append_number(reason, RS_TEXT_SIZE, versions.oldest, 1);
    utf8_append(reason, RS_TEXT_SIZE, " to ");
    utf8_append_number(reason, RS_TEXT_SIZE, versions.newest, 1);
}

static rs_result explain_versions(const message *self, char reason[RS_TEXT_SIZE])
{
    bool from_client = self->type == MSG_HELLO;
    explain(reason, RS_ERR_VERSION, from_client ? "the client speaks " : "the server speaks ");
    append_versions(reason, self->versions);
    utf8_append(reason, RS_TEXT_SIZE, from_client ? ", and the server " : ", and the client ");
    append_versions(reason, OUR_VERSIONS);
    return RS_ERR_VERSION;
}

rs_result message_decode(message *self, const void *bytes, size_t length, char reason[RS_TEXT_SIZE])
{
    memset(self, 0, sizeof *self);
    wire w = wire_reader(bytes, length);
    wire_require(&w, length <= RS_MAX_PACKET, "it is too long");
    wire_head(&w, self);
    bool opens = self->type == MSG_GREETING || self->type == MSG_HELLO;
    if (!w.fault && opens && !is_supported(self->versions)) {
        return explain_versions(self, reason);
    }
    const layout *parts = layout_of(self->type);
    if (parts) {
        parts->fields(&w, self);
        while (w.used < w.size && !w.fault) {
            read_extension(&w, self, parts->extension);
        }
    } else {
        wire_require(&w, self->type >= MSG_FIRST_OPTIONAL, "its type is unknown");
    }
    return w.fault ? explain(reason, RS_ERR_MALFORMED, w.fault) : RS_OK;
}

rs_result message_unexpected(const message *self, char reason[RS_TEXT_SIZE])
{
    explain(reason, RS_ERR_MALFORMED, "unexpected message of type ");
    utf8_append_number(reason, RS_TEXT_SIZE, self->type, 1);
    return RS_ERR_MALFORMED;
}

uint64_t message_time_key(const void *bytes, size_t length)
{
    wire w = wire_reader(bytes, length);
    uint32_t id = 0;
    message_type type = wire_byte(&w, 0, UINT8_MAX);
    wire_u32(&w, &id);
    bool is_time = !w.fault && layout_of(type) && layout_of(type)->channel == RS_CHANNEL_TIME;
    return is_time ? (uint64_t)type << 32 | id : 0;
}

race race_for_version_1(race whole)
{
    return (race){.run = whole.run + ((uint64_t)whole.opening << 16), .round = whole.round};
}

static void add_anchor(plan *points, anchor point)
{
    if (points->count == MAX_ANCHORS) {
        memmove(points->anchors, points->anchors + 1, --points->count * sizeof point);
    }
    points->anchors[points->count++] = point;
}

/* A time-out becomes a pause, and a resumption that is pending. */
static void plan_for_version_1(plan *points)
{
    const plan whole = *points;
    points->count = 0;
    for (uint32_t i = 0; i < whole.count; i++) {
        anchor point = whole.anchors[i];
        point.run = race_for_version_1((race){.run = point.run, .opening = point.opening}).run;
        add_anchor(points, point);
        if (point.resumes_ns &&
            (i + 1 == whole.count || point.resumes_ns < whole.anchors[i + 1].at_ns)) {
            point.at_ns = point.resumes_ns;
            point.motion = MOTION_RUNNING;
            add_anchor(points, point);
        }
    }
}

void message_for_version_1(message *self)
{
    if (self->type == MSG_PLAN) {
        plan_for_version_1(&self->plan);
    } else if (self->type == MSG_RANKING) {
        self->list.race = race_for_version_1(self->list.race);
    }
}
