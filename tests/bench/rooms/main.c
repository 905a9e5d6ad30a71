/* What a game server's calls cost with few rooms and with many. Each call's time includes taking
 * the events and packets that follow from it. */
#include "client/tools/random.h"
#include "roundsync.h"

#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>

#define CALLS   20000
#define REPEATS 5

/* As many rooms are in use either way, so that the processor's caches do not decide. */
#define BUSY_ROOMS 100

typedef struct {
    rs_authority *authority;
    int64_t now_ns;
    int rooms;
    char name[RS_NAME_SIZE];
} venue;

static void must(rs_result result)
{
    if (result != RS_OK) {
        fprintf(stderr, "bench-rooms: %s\n", rs_strerror(result));
        exit(EXIT_FAILURE);
    }
}

static rs_match lobby(const venue *self)
{
    static const rs_phase PHASES[] = {{"play", .length_ns = RS_HOUR},
                                      {"scores", .length_ns = RS_MINUTE}};
    return (rs_match){sizeof(rs_match), self->name, .phases = PHASES, .phase_count = 2,
                      .phase_size = sizeof(rs_phase)};
}

static void drain(const venue *self)
{
    rs_packet packet = {.size = sizeof packet};
    rs_event event;
    event.size = sizeof event;
    while (rs_authority_next_packet(self->authority, self->now_ns, &packet) == RS_OK ||
           rs_authority_next_event(self->authority, self->now_ns, &event) == RS_OK) {
    }
}

static void command(venue *self)
{
    rs_command add = {.size = sizeof add, .type = RS_COMMAND_ADD, .value = RS_SECOND};
    must(rs_authority_command(self->authority, self->name, &add, self->now_ns));
}

static void take_reading(venue *self)
{
    rs_reading reading = {.size = sizeof reading};
    must(rs_authority_read(self->authority, self->name, self->now_ns, &reading));
}

static void update(venue *self)
{
    rs_match match = lobby(self);
    match.rounds = (uint32_t)(self->now_ns / RS_MILLISECOND % 1000 + 1);
    must(rs_authority_update_room(self->authority, &match, self->now_ns));
}

static void close_and_open(venue *self)
{
    rs_match match = lobby(self);
    must(rs_authority_remove_room(self->authority, self->name));
    must(rs_authority_add_room(self->authority, &match));
}

static double heap_mib(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd) / (1 << 20);
}

static venue open_venue(int rooms, double *mib)
{
    double before = heap_mib();
    venue self = {.rooms = rooms};
    must(rs_authority_create(&(rs_authority_config){.size = sizeof(rs_authority_config)}, 0,
                             &self.authority));
    for (int i = 0; i < rooms; i++) {
        snprintf(self.name, sizeof self.name, "lobby %d", i);
        rs_match match = lobby(&self);
        must(rs_authority_add_room(self.authority, &match));
        drain(&self);
    }
    *mib = heap_mib() - before;
    return self;
}

static double time_us(venue *self, void (*call)(venue *), int busy_rooms)
{
    rng random = {1};
    double least_us = 1e9;
    for (int repeat = 0; repeat < REPEATS; repeat++) {
        int64_t began_ns = rs_now();
        for (int i = 0; i < CALLS; i++) {
            int number = (int)rng_between(&random, 0, busy_rooms - 1) * (self->rooms / busy_rooms);
            snprintf(self->name, sizeof self->name, "lobby %d", number);
            self->now_ns += RS_MILLISECOND;
            call(self);
            drain(self);
        }
        double each_us = (double)(rs_now() - began_ns) / CALLS / 1000;
        least_us = each_us < least_us ? each_us : least_us;
    }
    return least_us;
}

int main(void)
{
    static const struct {
        const char *name;
        void (*call)(venue *);
    } KINDS[] = {{"a command", command},
                 {"a reading", take_reading},
                 {"an edit", update},
                 {"closing and opening", close_and_open}};
    double few_mib = 0;
    double many_mib = 0;
    venue few = open_venue(100, &few_mib);
    venue many = open_venue(10000, &many_mib);
    printf("%-22s %10s %14s %7s %20s\n", "", "100 rooms", "10,000 rooms", "ratio",
           "all 10,000 in use");
    for (size_t i = 0; i < sizeof KINDS / sizeof KINDS[0]; i++) {
        double few_us = time_us(&few, KINDS[i].call, BUSY_ROOMS);
        double many_us = time_us(&many, KINDS[i].call, BUSY_ROOMS);
        printf("%-22s %7.2f us %11.2f us %7.2f %17.2f us\n", KINDS[i].name, few_us, many_us,
               many_us / few_us, time_us(&many, KINDS[i].call, many.rooms));
    }
    printf("%-22s %6.1f MiB %10.1f MiB\n", "memory", few_mib, many_mib);
    rs_authority_destroy(few.authority);
    rs_authority_destroy(many.authority);
    return EXIT_SUCCESS;
}
