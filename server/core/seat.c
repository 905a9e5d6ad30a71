#include "server/core/seat.h"

#include "shared/checks.h"
#include "shared/command.h"
#include "shared/protocol.h"
#include "shared/utf8.h"

#include <stdlib.h>

struct seat {
    room *room;
    member *member;
    challenge greeting;
    bool extended; /* it speaks version 2 */
    bool has_match;
    uint32_t phases_sent;
    uint64_t last_sequence;
    int64_t joined_in_ns; /* when the phase began in which it joined */
    race answered;
    rs_result answer;
};

static const timeline *line_of(const seat *self)
{
    return record_timeline(room_record(self->room));
}

seat *seat_take(room *in, uint32_t peer, challenge greeting, const message *hello, int64_t now_ns)
{
    seat *self = calloc(1, sizeof *self);
    member *admitted = self ? room_admit(in, peer, &hello->hello, now_ns) : NULL;
    if (!admitted) {
        free(self);
        return NULL;
    }
    *self = (seat){.room = in,
                   .member = admitted,
                   .greeting = greeting,
                   .extended = hello->versions.newest >= 2};
    self->joined_in_ns = timeline_settled(line_of(self), now_ns).point.began_ns;
    return self;
}

void seat_leave(seat *self, int64_t now_ns)
{
    room_release(self->room, self->member, now_ns);
    free(self);
}

room *seat_room(const seat *self)
{
    return self->room;
}

member *seat_member(const seat *self)
{
    return self->member;
}

void seat_press(seat *self, const message *buzz, const delay_meter *delay, int64_t arrived_ns)
{
    incoming_press in = {member_identity(self->member), buzz, delay, arrived_ns};
    self->answered = buzz->buzz.race;
    self->answer = room_press(self->room, self->member, in);
}

/* Takes the same time wherever the two differ. */
static bool same_signature(const uint8_t *a, const uint8_t *b)
{
    volatile uint8_t difference = 0;
    for (size_t i = 0; i < RS_SIGNATURE_SIZE; i++) {
        difference |= a[i] ^ b[i];
    }
    return difference == 0;
}

bool seat_is_for_operator(const message *hello, challenge greeting,
                          const rs_authority_config *config)
{
    if (!config->sign || !hello->extended) {
        return false;
    }
    uint8_t expected[RS_SIGNATURE_SIZE];
    command_sign_hello(&hello->hello, greeting, config->sign, config->key, expected);
    return same_signature(expected, hello->hello.signature);
}

static bool is_authentic(const seat *self, const message *in, const rs_authority_config *config)
{
    if (!config->sign || in->command.sequence <= self->last_sequence) {
        return false;
    }
    signing_context context = {.challenge = self->greeting,
                               .client_id = member_identity(self->member)->client_id,
                               .room = room_name(self->room),
                               .extended = in->extended};
    uint8_t expected[RS_SIGNATURE_SIZE];
    command_sign(&in->command, context, config->sign, config->key, expected);
    return same_signature(expected, in->command.signature);
}

bool seat_request(seat *self, const message *in, const rs_authority_config *config, request *out)
{
    *out = (request){.change.command = in->command,
                     .sender = {.connection = self->greeting.connection,
                                .peer = member_peer(self->member),
                                .client_id = member_identity(self->member)->client_id}};
    utf8_append(out->change.room, sizeof out->change.room, room_name(self->room));
    utf8_append(out->sender.name, sizeof out->sender.name, member_name(self->member));
    if (in->command.seen == SEEN_ON_JOINING) {
        out->change.command.began_ns = self->joined_in_ns;
    }
    if (!is_authentic(self, in, config)) {
        return false;
    }
    self->last_sequence = in->command.sequence;
    return true;
}

/* A client of version 1 takes one match for each connection. */
static rs_result write_match(seat *self, message *out)
{
    REQUIRE(self->extended || !self->has_match, RS_ERR_CHANGED);
    self->has_match = true;
    self->phases_sent = 0;
    out->type = MSG_MATCH;
    out->match = line_of(self)->schedule.head;
    return RS_OK;
}

rs_result seat_write(seat *self, owed what, const rs_authority_config *config, int64_t now_ns,
                     message *out)
{
    out->extended = self->extended;
    if (what == OWE_MATCH) {
        return write_match(self, out);
    }
    if (what == OWE_PHASES) {
        out->type = MSG_PHASE;
        out->phase = line_of(self)->schedule.phases[self->phases_sent++];
        return RS_OK;
    }
    REQUIRE(room_write(self->room, self->member, what, now_ns, out), RS_NONE);
    if (what == OWE_PLAN) {
        out->epoch = config->epoch;
    } else if (what == OWE_STANDING) {
        out->standing.web_port = config->web_port;
        out->standing.web_local = config->web_local;
        out->standing.answered = self->answered;
        out->standing.answer = self->answer;
        self->answered = (race){0};
    }
    if (!self->extended) {
        message_for_version_1(out);
    }
    return RS_OK;
}

bool seat_lacks_phases(const seat *self)
{
    return self->phases_sent < line_of(self)->schedule.head.phase_count;
}
