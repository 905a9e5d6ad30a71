/* The real programs on loopback. They share one clock, so the truth is known and nothing drifts. */
#include "tests/bench/clock/bench.h"

#include "client/tools/lag/udp.h"
#include "client/tools/launch.h"
#include "shared/nanos.h"
#include "shared/os/clock.h"
#include "tests/tools/scratch.h"

#include <errno.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define MAX_LINKS        16
#define CLIENTS_PER_LINK 3
#define LAUNCHES         21
#define STAGGER_US       25000 /* so that the clients do not all wake together */

typedef struct {
    endpoint server;
    endpoint relays[MAX_LINKS];
    child *relayed[MAX_LINKS][CLIENTS_PER_LINK];
    child *direct;
    child *terminal;
    child *counted;
    int counter; /* the socket that `counted` talks to */
    int64_t began_ns;
} rig;

static bool launch_all(rig *self, problem *why)
{
    if (!launch_server(&self->server, WORDS("--warmup", "0", "--round", "10", "--break", "5"),
                       why)) {
        return false;
    }
    bool started = true;
    for (size_t i = 0; i < MAX_LINKS && link_at(i); i++) {
        if (!launch_relay(&self->relays[i], &self->server, link_at(i)->name, NULL, why)) {
            return false;
        }
        for (size_t j = 0; j < CLIENTS_PER_LINK; j++) {
            self->relayed[i][j] = launch_client(&self->relays[i], NULL, NULL);
            started &= self->relayed[i][j] != NULL;
            usleep(STAGGER_US);
        }
    }
    endpoint counter = {0};
    snprintf(counter.address, sizeof counter.address, "127.0.0.1:%d", udp_port(self->counter));
    self->counted = launch_client(&counter, NULL, NULL);
    self->terminal = launch_client(&self->server, WORDS("--output", "terminal"), NULL);
    self->direct = launch_client(&self->server, NULL, NULL);
    self->began_ns = rs_now();
    return (started && self->counted && self->terminal && self->direct) ||
           problem_set(why, "cannot start a client: %s", strerror(errno));
}

static void end_all(rig *self)
{
    for (size_t i = 0; i < MAX_LINKS; i++) {
        for (size_t j = 0; j < CLIENTS_PER_LINK; j++) {
            child_free(self->relayed[i][j]);
        }
        child_free(self->relays[i].process);
    }
    child_free(self->direct);
    child_free(self->terminal);
    child_free(self->counted);
    child_free(self->server.process);
    close(self->counter);
}

/* Not a number if it has ended, which then misses its target. */
static double processor_ns(const child *process)
{
    clockid_t clock = 0;
    return clock_getcpuclockid(child_pid(process), &clock) ? NAN : (double)clock_read(clock);
}

static bool is_measured(const rig *self, const json_t *event, const char *name)
{
    if (!event_is(event, name)) {
        return false;
    }
    int64_t age_ns = event_number(event, "local_us") * RS_MICROSECOND - self->began_ns;
    return age_ns >= SHORT_SETTLE_NS && age_ns < SHORT_RUN_NS;
}

/* From a server time to the nearest at which the server says that a phase began. */
static double distance_to_phase_ms(const rig *self, int64_t server_us)
{
    int64_t least_us = INT64_MAX;
    const json_t *events = child_events(self->server.process);
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (event_is(event, "phase")) {
            least_us = min_i64(least_us, llabs(event_number(event, "server_us") - server_us));
        }
    }
    return (double)least_us / 1000;
}

/* Returns the 95th-percentile error in ms, and raises `phase_ms` to its worst phase change. */
static double study(const rig *self, child *client, double *phase_ms)
{
    series errors = {0};
    const json_t *events = child_events(client);
    const char *phase = NULL;
    for (size_t i = 0; i < json_array_size(events); i++) {
        const json_t *event = json_array_get(events, i);
        if (!is_measured(self, event, "tick")) {
            continue;
        }
        LOG_ADD(errors, llabs(tick_error_us(event, &self->server)) * RS_MICROSECOND);
        if (phase && strcmp(phase, event_text(event, "phase")) != 0) {
            int64_t shown_us = event_number(event, "local_us") + self->server.offset_us;
            *phase_ms = fmax(*phase_ms, distance_to_phase_ms(self, shown_us));
        }
        phase = event_text(event, "phase");
    }
    return take_quantile_ms(&errors, 0.95);
}

static void print_errors(const rig *self)
{
    printf("\nReal programs through roundsync-lag, and the simulator without drift:\n"
           "95th-percentile error in ms from 10 to 60 s after launch.\n\n"
           "            ---- 3 real clients ---   - 100 simulated runs --\n"
           "link                                      5%%  median     95%%\n");
    double worst_ms = 0;
    double phase_ms = 0;
    for (size_t i = 0; i < MAX_LINKS && link_at(i); i++) {
        printf("%-11s", link_at(i)->name);
        for (size_t j = 0; j < CLIENTS_PER_LINK; j++) {
            double error_ms =
                study(self, self->relayed[i][j], i < TARGET_LINKS ? &phase_ms : &(double){0});
            worst_ms = i < TARGET_LINKS ? fmax(worst_ms, error_ms) : worst_ms;
            printf(" %7.3f", error_ms);
        }
        series runs = simulate_short_runs(link_at(i)->name);
        printf("   %7.3f", (double)series_quantile(&runs, 0.05) / (double)RS_MILLISECOND);
        printf(" %7.3f", (double)series_quantile(&runs, 0.5) / (double)RS_MILLISECOND);
        printf(" %7.3f\n", take_quantile_ms(&runs, 0.95));
    }
    putchar('\n');
    print_target("p95 error, worst on lan, wifi and internet", worst_ms, 3, "ms");
    print_target("phase change from the server's, worst on the same", phase_ms > 0 ? phase_ms : NAN,
                 17, "ms");
    print_target("p95 error on plain loopback", 1000 * study(self, self->direct, &phase_ms), 25,
                 "us");
}

static void measure_run(rig *self)
{
    uint16_t port = (uint16_t)strtol(self->server.port, NULL, 10);
    int64_t settled_ns = self->began_ns + SHORT_SETTLE_NS;
    count_traffic(self->counter, port, settled_ns, settled_ns);
    double json_ns = -processor_ns(self->direct);
    double terminal_ns = -processor_ns(self->terminal);
    int64_t bytes = count_traffic(self->counter, port, settled_ns, self->began_ns + SHORT_RUN_NS);
    json_ns += processor_ns(self->direct);
    terminal_ns += processor_ns(self->terminal);

    print_errors(self);
    double span_ns = (double)(SHORT_RUN_NS - SHORT_SETTLE_NS);
    print_target("traffic both ways with headers, a phase each 7.5 s",
                 bytes ? (double)bytes * (double)RS_SECOND / span_ns : NAN, 400, "B/s");
    print_target("share of a core, --output json", 100 * json_ns / span_ns, 0.5, "%");
    print_target("share of a core, --output terminal to a file", 100 * terminal_ns / span_ns, 0.5,
                 "%");
}

static void measure_launches(const endpoint *relay)
{
    series waits = {0};
    for (int i = 0; i < LAUNCHES; i++) {
        int64_t launched_ns = rs_now();
        child *client = launch_client(relay, NULL, NULL);
        const json_t *synced =
            client ? child_next_event(client, "synced", launched_ns + PATIENCE_NS) : NULL;
        LOG_ADD(waits, synced ? event_number(synced, "local_us") * RS_MICROSECOND - launched_ns
                              : PATIENCE_NS);
        child_free(client);
    }
    print_target("launch to synced on internet, median of 21", take_quantile_ms(&waits, 0.5), 600,
                 "ms");
}

bool bench_programs(problem *why)
{
    scratch folder;
    if (!scratch_open(&folder)) {
        return problem_set(why, "cannot make a temporary folder: %s", strerror(errno));
    }
    rig self = {.counter = udp_open(0)};
    bool launched = self.counter >= 0 ? launch_all(&self, why)
                                      : problem_set(why, "no socket: %s", strerror(errno));
    if (launched) {
        measure_run(&self);
        measure_launches(&self.relays[link_find("internet") - link_at(0)]);
    }
    end_all(&self);
    scratch_close(&folder);
    return launched;
}
