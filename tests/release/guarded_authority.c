/* An authority and a replica play a match in virtual time, with the first release's structs. */
#include "tests/release/guarded.h"

#define HOP_NS (500 * RS_MICROSECOND)

typedef struct {
    rs_authority *authority;
    rs_replica *replica;
    int64_t now_ns;
    uint8_t saved[8192];
    size_t saved_length;
} game;

static void sign(void *key, const uint8_t *bytes, size_t length,
                 uint8_t signature[RS_SIGNATURE_SIZE])
{
    (void)key;
    memset(signature, 0, RS_SIGNATURE_SIZE);
    for (size_t i = 0; i < length; i++) {
        signature[i % RS_SIGNATURE_SIZE] ^= bytes[i];
    }
}

static void create_authority(game *self)
{
    GUARDED(rs_authority_config) config = {{.size = sizeof config.it, .sign = sign, .durable = 1}};
    ARM(config, durable);
    MUST(rs_authority_create(&config.it, self->now_ns, &self->authority));

    typedef struct {
        rs_phase at[3];
    } phase_list;
    GUARDED(phase_list) phases = {0};
    phases.it = (phase_list){{
        {.name = "warmup", .length_ns = 1500 * RS_MILLISECOND, .once = true},
        {.name = "play", .length_ns = RS_MINUTE, .warn_ns = {RS_SECOND}, .buzzer = true},
        {.name = "scores", .length_ns = 5 * RS_SECOND, .end = RS_END_HOLD, .between = true},
    }};
    ARM(phases, at[2].buzzer);
    GUARDED(rs_match) match = {0};
    match.it = (rs_match){.size = sizeof match.it,
                          .title = "Cup",
                          .phases = phases.it.at,
                          .phase_count = 3,
                          .phase_size = sizeof(rs_phase),
                          .rounds = 2,
                          .start = RS_START_READY};
    ARM(match, min_players);
    MUST(rs_authority_add_room(self->authority, &match.it));
}

static void create_replica(game *self)
{
    GUARDED(rs_client_config) config = {{.size = sizeof config.it, .name = "Ada", .sign = sign}};
    ARM(config, user);
    MUST(rs_replica_create(&config.it, &self->replica));
}

static void move_packets(game *self)
{
    GUARDED(rs_packet) packet = {.it.size = sizeof packet.it};
    ARM(packet, length);
    while (MUST(rs_authority_next_packet(self->authority, self->now_ns, &packet.it)) == RS_OK) {
        self->now_ns += HOP_NS;
        MUST(rs_replica_receive(self->replica, packet.it.bytes, packet.it.length, self->now_ns));
    }
    while (MUST(rs_replica_next_packet(self->replica, self->now_ns, &packet.it)) == RS_OK) {
        self->now_ns += HOP_NS;
        MUST(rs_authority_receive(self->authority, 0, packet.it.bytes, packet.it.length,
                                  self->now_ns));
    }
    CHECK(packet);
}

static void take_events(game *self)
{
    GUARDED(rs_event) event = {.it.size = sizeof event.it};
    ARM(event, players);
    while (MUST(rs_authority_next_event(self->authority, self->now_ns, &event.it)) == RS_OK) {
        print_event("authority", &event.it);
        if (event.it.type == RS_EVENT_SAVE) {
            MUST(rs_authority_save(self->authority, self->now_ns, self->saved, sizeof self->saved,
                                   &self->saved_length));
            MUST(rs_authority_saved(self->authority, NULL, self->now_ns));
        }
    }
    while (MUST(rs_replica_next_event(self->replica, self->now_ns, &event.it)) == RS_OK) {
        print_event("replica", &event.it);
    }
    CHECK(event);
}

/* A second passes, and then both sides say how things stand. */
static void run(game *self)
{
    for (int64_t end_ns = self->now_ns + RS_SECOND; self->now_ns < end_ns; self->now_ns += HOP_NS) {
        move_packets(self);
        take_events(self);
    }
    GUARDED(rs_reading) reading = {.it.size = sizeof reading.it};
    ARM(reading, ready);
    MUST(rs_authority_read(self->authority, NULL, self->now_ns, &reading.it));
    print_reading("authority", &reading.it);
    MUST(rs_replica_read(self->replica, self->now_ns, &reading.it));
    print_reading("replica", &reading.it);
    CHECK(reading);
}

static void give(game *self, bool remote, rs_command_type type, int64_t value, const char *text)
{
    GUARDED(rs_command) command = {0};
    command.it =
        (rs_command){.size = sizeof command.it, .type = type, .value = value, .text = text};
    ARM(command, text);
    MUST(remote ? rs_replica_command(self->replica, &command.it, self->now_ns)
                : rs_authority_command(self->authority, NULL, &command.it, self->now_ns));
    run(self);
}

static void judge(const game *self)
{
    int64_t stamp_ns = 0;
    MUST(rs_replica_server_time(self->replica, self->now_ns - RS_MILLISECOND, &stamp_ns));
    GUARDED(rs_verdict) verdict = {.it.size = sizeof verdict.it};
    ARM(verdict, round);
    MUST(rs_authority_judge(self->authority, 0, "play", stamp_ns, self->now_ns, &verdict.it));
    CHECK(verdict);
    printf("verdict: in time %d, round %" PRIu32 ", stamp kept %d\n", verdict.it.in_time,
           verdict.it.round, verdict.it.server_ns == stamp_ns);
}

static void restart(game *self)
{
    rs_authority_destroy(self->authority);
    create_authority(self);
    MUST(rs_authority_restore(self->authority, self->saved, self->saved_length, 2 * RS_SECOND,
                              self->now_ns));
    MUST(rs_authority_connect(self->authority, 0, self->now_ns));
    run(self);
}

int main(void)
{
    game self = {.now_ns = RS_HOUR};
    create_authority(&self);
    create_replica(&self);
    MUST(rs_authority_connect(self.authority, 0, self.now_ns));
    run(&self);
    give(&self, true, RS_COMMAND_READY, 0, NULL);
    give(&self, true, RS_COMMAND_MESSAGE, 0, "Good luck");
    give(&self, false, RS_COMMAND_ADD, 30 * RS_SECOND, NULL);
    give(&self, true, RS_COMMAND_BUZZ, 0, NULL);
    judge(&self);
    give(&self, false, RS_COMMAND_PAUSE, RS_MILLISECOND, NULL); /* its value means nothing */
    restart(&self);
    give(&self, true, RS_COMMAND_RESUME, 0, NULL);
    give(&self, false, RS_COMMAND_NEXT, 2, NULL);
    judge(&self);
    give(&self, false, RS_COMMAND_START, 0, NULL);
    give(&self, true, RS_COMMAND_NEXT, 0, NULL);
    give(&self, false, RS_COMMAND_RESET, 0, NULL);
    rs_replica_destroy(self.replica);
    rs_authority_destroy(self.authority);
    return 0;
}
