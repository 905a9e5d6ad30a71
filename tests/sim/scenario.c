#include "tests/sim/scenario.h"

#include <stdio.h>

static const rs_phase ROUND_AND_BREAK[] = {
    {.name = "round", .length_ns = SECONDS(60), .warn_ns = {SECONDS(10)}, .buzzer = true},
    {.name = "break", .length_ns = SECONDS(10)},
};
const rs_match MINUTE_ROUNDS = MATCH(ROUND_AND_BREAK, .start = RS_START_NOW);

static uint64_t setting(const char *name, uint64_t otherwise)
{
    const char *text = getenv(name);
    return text ? strtoull(text, NULL, 10) : otherwise;
}

/* A broken promise comes first: it is the likely cause of whatever else went wrong. */
static void check_audit(const sim *world)
{
    if (world->fault[0]) {
        cr_assert_fail("SIM_SEED=%" PRIu64 ": %s", world->seed, world->fault);
    }
}

void scenario_run(void (*body)(sim *world), uint64_t seeds)
{
    uint64_t first = setting("SIM_SEED", 1);
    for (uint64_t i = 0; i < setting("SIM_SEEDS", seeds); i++) {
        sim *world = sim_create(first + i);
        body(world);
        check_audit(world);
        sim_destroy(world);
    }
}

void scenario_check(const sim *world, bool holds, const char *what, const char *file, int line)
{
    if (!holds) {
        check_audit(world);
        cr_assert_fail("SIM_SEED=%" PRIu64 ": at %.3f s, %s:%d: %s", world->seed,
                       (double)world->now_ns / (double)RS_SECOND, file, line, what);
    }
}

void scenario_between(const sim *world, int64_t value, int64_t least, int64_t most,
                      const char *what, const char *file, int line)
{
    if (value < least || value > most) {
        char text[512];
        snprintf(text, sizeof text, "%s is %" PRId64 ", not from %" PRId64 " to %" PRId64, what,
                 value, least, most);
        scenario_check(world, false, text, file, line);
    }
}

void scenario_text(const sim *world, const char *value, const char *wanted, const char *what,
                   const char *file, int line)
{
    char text[2 * RS_TEXT_SIZE];
    snprintf(text, sizeof text, "%s is '%s', not '%s'", what, value, wanted);
    scenario_check(world, strcmp(value, wanted) == 0, text, file, line);
}

void serve(sim *world, const rs_match *match)
{
    server_start(world, (server_config){.matches = match});
}

void run_to(sim *world, int64_t true_ns)
{
    CHECK(true_ns >= world->now_ns);
    sim_run(world, true_ns - world->now_ns);
}

static bool all_synced(const sim *world)
{
    for (size_t i = 0; i < world->screen_count; i++) {
        if (shown(world->screens[i])->status != RS_STATUS_SYNCED) {
            return false;
        }
    }
    return true;
}

int64_t run_until_synced(sim *world)
{
    int64_t began_ns = world->now_ns;
    while (!all_synced(world)) {
        CHECK(world->now_ns - began_ns < RS_MINUTE);
        sim_run(world, MS(10));
    }
    return world->now_ns - began_ns;
}

rs_result run_command(screen *from, rs_command command)
{
    sim *world = from->world;
    size_t answers = events_count(&from->events, RS_EVENT_COMMAND);
    int64_t given_ns = world->now_ns;
    CHECK_EQUAL(screen_command(from, command), RS_OK);
    while (events_count(&from->events, RS_EVENT_COMMAND) == answers) {
        CHECK_AT_MOST(world->now_ns - given_ns, MS(5001));
        sim_run(world, MS(1));
    }
    return events_last(&from->events, RS_EVENT_COMMAND)->result;
}

const rs_reading *shown(screen *which)
{
    return &screen_look(which)->reading;
}

int64_t first_seen(const screen *which, int64_t step, rs_state state)
{
    for (size_t i = 0; i < which->seen.sights.count; i++) {
        const sight *seen = &which->seen.sights.at[i];
        if (seen->step == step && seen->state == state) {
            return seen->at_ns;
        }
    }
    return -1;
}

bool agrees_with_server(screen *which)
{
    const sim_server *server = &which->world->server;
    const rs_reading *own = shown(which);
    rs_reading truth = {.size = sizeof truth};
    rs_authority_read(server->authority, own->room,
                      own->server_ns - server->offset_ns + server->config.uptime_ns, &truth);
    return own->status == truth.status && own->run == truth.run && own->step == truth.step &&
           own->state == truth.state && own->round == truth.round &&
           own->remaining_ns == truth.remaining_ns && own->length_ns == truth.length_ns &&
           own->rewinds == truth.rewinds && own->rounds == truth.rounds &&
           own->opening == truth.opening && own->began_ns == truth.began_ns &&
           own->timeout_ns == truth.timeout_ns && own->undo == truth.undo &&
           strcmp(own->full_title, truth.full_title) == 0 &&
           strcmp(own->next_label, truth.next_label) == 0 && strcmp(own->phase, truth.phase) == 0 &&
           strcmp(own->display, truth.display) == 0;
}
