/* `make bench-load`: each load figure beside its target. It exits 1 if one is missed. */
#include "shared/nanos.h"
#include "tests/bench/load/rig.h"
#include "tests/tools/scratch.h"

#include <inttypes.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static void show(const char *what, double value, const char *unit)
{
    printf("  %-52s %10.2f %s\n", what, value, unit);
    fflush(stdout);
}

static bool at_most(const char *what, double value, double target, const char *unit)
{
    printf("  %-52s %10.2f %-4s  at most %-6g %s\n", what, value, unit, target,
           value <= target ? "met" : "MISSED");
    fflush(stdout);
    return value <= target;
}

static double number(const json_t *event, const char *field)
{
    return (double)event_number(event, field);
}

static bool all_held(const json_t *result)
{
    bool met = at_most("not synced at the end",
                       number(result, "clients") - number(result, "synced"), 0, "");
    return at_most("dropped", number(result, "dropped"), 0, "") && met;
}

static double worst_error_ms(child *watcher, const endpoint *server)
{
    int64_t worst_us = -1;
    for (json_t *tick; (tick = child_next_event(watcher, "tick", 0));) {
        worst_us = max_i64(worst_us, imaxabs(tick_error_us(tick, server)));
    }
    return worst_us < 0 ? 1e9 : (double)worst_us / 1000;
}

/* Holds a crowd that presses in every round, and gives the rosters and rankings that each got. */
static bool hold(const char *clients, double *messages_each)
{
    printf("%s clients for 60 s, all pressing the buzzer in each 15 s round\n", clients);
    endpoint server =
        rig_server(WORDS("--max-clients", "20100", "--buzzer", "--round", "10s", "--break", "5s"));
    child *watcher = launch_client(&server, NULL, NULL);
    child *load = rig_load(&server, (crowd_shape){.clients = clients, .hold = "60s"}, true);
    show("time to join", number(rig_event(load, "holding"), "join_us") / 1e6, "s");
    show("server CPU", 100 * rig_cpu_share(child_pid(server.process), 58 * RS_SECOND), "%");
    json_t *result = rig_load_result(load);

    bool met = all_held(result);
    met &= at_most("server memory, peak", rig_peak_mib(server.process), 100, "MiB");
    show("round trip, median", number(result, "rtt_p50_us") / 1000, "ms");
    met &= at_most("round trip, 99th percentile", number(result, "rtt_p99_us") / 1000, 5, "ms");
    met &= at_most("an ordinary client's worst error", worst_error_ms(watcher, &server), 0.5, "ms");
    *messages_each = (number(result, "rosters") + number(result, "rankings")) /
                     (number(result, "client_ms") / 60000);
    show("rosters and rankings, per client and minute", *messages_each, "");
    child_free(load);
    child_free(watcher);
    child_free(server.process);
    return met;
}

static bool stage_hold(void)
{
    double few = 0;
    double many = 0;
    bool met = hold("2000", &few);
    met &= hold("20000", &many);
    return at_most("...against that with 2000 clients", many / few, 1, "x") && met;
}

/* The joining is spread out, which the plain loop needs. */
static double cpu_under_4000(const char *name, const endpoint *server, pid_t process, bool *met)
{
    printf("4000 clients on %s\n", name);
    crowd_shape shape = {.clients = "4000", .hold = "17s", .join_over = "15s"};
    child *load = rig_load(server, shape, false);
    rig_event(load, "holding");
    rig_sleep(RS_SECOND);
    double share = rig_cpu_share(process, 15 * RS_SECOND);
    json_t *result = rig_load_result(load);
    show("server CPU", 100 * share, "%");
    show("round trip, 99th percentile", number(result, "rtt_p99_us") / 1000, "ms");
    *met &= all_held(result);
    child_free(load);
    return share;
}

static bool stage_cpu(void)
{
    bool met = true;
    pid_t process = 0;
    endpoint plain = rig_plain_server(&process);
    double theirs = cpu_under_4000("a plain one-host ENet loop", &plain, process, &met);
    kill(process, SIGKILL);
    waitpid(process, NULL, 0);

    endpoint server = rig_server(WORDS("--max-clients", "4100"));
    double ours = cpu_under_4000("roundsync-server", &server, child_pid(server.process), &met);
    child_free(server.process);
    return at_most("CPU against the plain loop's", 100 * ours / theirs, 40, "%") && met;
}

static bool stage_surge(void)
{
    puts("4000 clients join at once, are paused, and return after kill -9");
    endpoint server = rig_server(WORDS("--max-clients", "4100", "--round", "1h"));
    child *load = rig_load(&server, (crowd_shape){.clients = "4000", .hold = "12s"}, false);
    bool met =
        at_most("all synced after", number(rig_event(load, "holding"), "join_us") / 1e6, 5, "s");
    rig_sleep(2 * RS_SECOND);
    child *ctl = launch_ctl(&server, WORDS("pause"));
    double paused_us = number(rig_event(server.process, "command"), "local_us");
    rig_sleep(RS_SECOND);
    child_free(ctl);
    child_free(server.process);

    double restarted_us = (double)rs_now() / 1000;
    endpoint again = rig_server(WORDS("--max-clients", "4100", "--port", server.port));
    json_t *result = rig_load_result(load);
    met &= at_most("not told of the pause in time", 4000 - number(result, "forewarned"), 0, "");
    met &= at_most("the last was told after", (number(result, "last_plan_us") - paused_us) / 1000,
                   300, "ms");
    met &= at_most("did not sync again", 4000 - number(result, "resynced"), 0, "");
    met &= at_most("all synced again after", (number(result, "last_sync_us") - restarted_us) / 1e6,
                   5, "s");
    child_free(load);
    child_free(again.process);
    return met;
}

static bool crowd_held(const char *name, child *load)
{
    json_t *result = rig_load_result(load);
    printf(" %s\n", name);
    show("round trip, 99th percentile", number(result, "rtt_p99_us") / 1000, "ms");
    bool met = all_held(result);
    child_free(load);
    return met;
}

static bool stage_web(void)
{
    puts("5000 WebSocket clients beside 5000 on ENet for 30 s, all pressing in each 15 s round");
    endpoint server = rig_server(
        WORDS("--web", "--max-clients", "10100", "--buzzer", "--round", "10s", "--break", "5s"));
    child *watcher = launch_client(&server, NULL, NULL);
    crowd_shape shape = {.clients = "5000", .hold = "30s", .join_over = "10s"};
    child *natives = rig_load(&server, shape, true);
    shape.web = true;
    child *pages = rig_load(&server, shape, true);
    rig_event(natives, "holding");
    show("time to join", number(rig_event(pages, "holding"), "join_us") / 1e6, "s");
    show("server CPU", 100 * rig_cpu_share(child_pid(server.process), 25 * RS_SECOND), "%");
    bool met = crowd_held("Over WebSockets", pages);
    met &= crowd_held("Over ENet", natives);
    met &= at_most("an ordinary client's worst error", worst_error_ms(watcher, &server), 0.5, "ms");
    met &= at_most("server memory, peak", rig_peak_mib(server.process), 200, "MiB");
    child_free(watcher);
    child_free(server.process);
    return met;
}

static bool stage_idle(void)
{
    puts("The default server, with three screens");
    endpoint server = rig_server(NULL);
    child *load = rig_load(&server, (crowd_shape){.clients = "3", .hold = "11s"}, false);
    rig_event(load, "holding");
    pid_t process = child_pid(server.process);
    bool met = at_most("server CPU", 100 * rig_cpu_share(process, 10 * RS_SECOND), 0.5, "%");
    show("server memory, peak", rig_peak_mib(server.process), "MiB");
    child_free(load);
    child_free(server.process);
    return met;
}

static bool is_wanted(char **argv, const char *stage)
{
    bool wanted = !argv[1];
    while (*++argv) {
        wanted |= strcmp(*argv, stage) == 0;
    }
    return wanted;
}

int main(int argc, char **argv)
{
    static const struct {
        const char *name;
        bool (*run)(void);
    } STAGES[] = {{"hold", stage_hold},
                  {"cpu", stage_cpu},
                  {"surge", stage_surge},
                  {"web", stage_web},
                  {"idle", stage_idle}};
    scratch folder;
    if (!scratch_open(&folder)) {
        report("cannot make a temporary folder");
        return EXIT_FAILURE;
    }
    int ran = 0;
    bool met = true;
    for (size_t i = 0; i < sizeof STAGES / sizeof STAGES[0]; i++) {
        if (is_wanted(argv, STAGES[i].name)) {
            met &= STAGES[i].run();
            ran++;
        }
    }
    scratch_close(&folder);
    if (ran < argc - 1) {
        report("the stages are hold, cpu, surge, web and idle");
        return EXIT_FAILURE;
    }
    puts(met ? "Every target is met." : "A target is MISSED.");
    return met ? EXIT_SUCCESS : EXIT_FAILURE;
}
