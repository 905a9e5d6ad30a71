/* Random commands, presses and mishaps over bad links. The audit sees that no cue sounds twice. */
#include "tests/sim/scenario.h"

#include <stdio.h>

TestSuite(chaos, .timeout = TEST_TIMEOUT);

#define ACTIONS 120

static const rs_phase EVERY_KIND[] = {
    {.name = "warmup", .length_ns = SECONDS(3), .once = true},
    {.name = "live", .length_ns = SECONDS(8), .warn_ns = {SECONDS(6), SECONDS(4)}, .buzzer = true},
    {.name = "hold", .length_ns = SECONDS(2), .end = RS_END_HOLD},
    {.name = "overtime", .length_ns = SECONDS(4), .end = RS_END_OVERTIME, .buzzer = true},
    {.name = "break", .length_ns = SECONDS(2), .between = true},
};

static int64_t pick(sim *world, int64_t least, int64_t most)
{
    return rng_between(&world->random, least, most);
}

static screen *any_screen(sim *world)
{
    return world->screens[pick(world, 0, (int64_t)world->screen_count - 1)];
}

static void add_operators(sim *world)
{
    static const char *const LINKS[] = {"lan", "wifi", "mobile", "bloat", "lossy"};
    for (size_t i = 0; i < COUNT(LINKS); i++) {
        screen_add(world, (screen_config){.link = LINKS[i], .name = LINKS[i], .has_key = true});
    }
    run_until_synced(world);
}

static void give_any_command(sim *world)
{
    char text[16];
    snprintf(text, sizeof text, "note %d", (int)pick(world, 0, 99));
    rs_command command = {.type = (rs_command_type)pick(world, RS_COMMAND_START, RS_COMMAND_BUZZ)};
    if (command.type == RS_COMMAND_RESET && rng_chance(&world->random, 0.7)) {
        command.type = RS_COMMAND_RESUME; /* or no match would get far */
    }
    command.value = command.type == RS_COMMAND_ADD ? pick(world, -SECONDS(8), SECONDS(5)) : 0;
    command.text = command.type == RS_COMMAND_MESSAGE ? text : NULL;
    screen_command(any_screen(world), command);
}

static void have_any_mishap(sim *world)
{
    switch (pick(world, 0, 5)) {
    case 0:
        screen_cut(any_screen(world), pick(world, 0, SECONDS(15)));
        break;
    case 1:
        path_cut(&any_screen(world)->route, LINK_DOWN, world->now_ns + pick(world, 0, SECONDS(4)));
        break;
    case 2:
        screen_suspend(any_screen(world), pick(world, 0, SECONDS(15)));
        break;
    case 3:
        server_stall(world, pick(world, 0, SECONDS(3)));
        break;
    case 4:
        world->server.config.disk_ns = pick(world, 0, MS(500));
        world->server.config.disk_full = rng_chance(&world->random, 0.2);
        break;
    default:
        server_kill(world);
        sim_run(world, pick(world, 0, SECONDS(3)));
        server_restart(world);
    }
}

static void stir(sim *world, void (*act)(sim *world))
{
    for (int i = 0; i < ACTIONS; i++) {
        if (rng_chance(&world->random, 0.1)) {
            have_any_mishap(world);
        } else {
            act(world);
        }
        sim_run(world, (int64_t)rng_exponential(&world->random, (double)MS(700)));
    }
    /* Then let the dust settle, on links that no longer lose anything. */
    world->server.config.disk_full = false;
    for (size_t i = 0; i < world->screen_count; i++) {
        world->screens[i]->route.link.loss = 0;
    }
    sim_run(world, SECONDS(35));
}

static void check_all_agree(sim *world)
{
    screen *newcomer = screen_add(world, (screen_config){.role = RS_ROLE_CONTROLLER});
    sim_run(world, SECONDS(3));
    const rs_event *ranking = events_last(&newcomer->events, RS_EVENT_RESULT);
    for (size_t i = 0; i < world->screen_count; i++) {
        screen *each = world->screens[i];
        CHECK(agrees_with_server(each));
        CHECK_TEXT(events_last(&each->events, RS_EVENT_MESSAGE)->text,
                   events_last(&newcomer->events, RS_EVENT_MESSAGE)->text);
        const rs_event *own = events_last(&each->events, RS_EVENT_RESULT);
        for (uint32_t place = 0; place < ranking->count; place++) {
            CHECK_TEXT(own->players[place].name, ranking->players[place].name);
            CHECK_EQUAL(own->players[place].server_ns, ranking->players[place].server_ns);
        }
    }
}

SCENARIO(chaos, all_screens_end_on_the_servers_state, 60)
{
    rs_match match =
        MATCH(EVERY_KIND, .rounds = (uint32_t)pick(world, 0, 3),
              .start = (rs_start)pick(world, RS_START_NOW, RS_START_AT), .start_ns = SECONDS(10));
    server_start(world, (server_config){.matches = &match, .durable = world->seed % 3 > 0});
    add_operators(world);
    stir(world, give_any_command);
    check_all_agree(world);
    CHECK(events_count(&world->server.events, RS_EVENT_COMMAND) >= ACTIONS / 10);
}

static void add_a_second(sim *world)
{
    screen_command(any_screen(world), COMMAND(RS_COMMAND_ADD, .value = RS_SECOND));
}

/* A command that timed out may or may not have applied. Any other answer is the truth. */
SCENARIO(chaos, no_acknowledged_command_is_lost_and_none_applies_twice, 30)
{
    static const rs_phase LONG_PHASE[] = {{.name = "round", .length_ns = RS_HOUR}};
    static const rs_match ONE_ROUND = MATCH(LONG_PHASE, .rounds = 1);
    server_start(world, (server_config){.matches = &ONE_ROUND, .durable = true});
    add_operators(world);
    stir(world, add_a_second);
    int64_t accepted = 0;
    int64_t in_doubt = 0;
    for (size_t i = 0; i < world->screen_count; i++) {
        const event_log *events = &world->screens[i]->events;
        for (const rs_event *event = events->at; event < events->at + events->count; event++) {
            accepted += event->type == RS_EVENT_COMMAND && event->result == RS_OK;
            in_doubt += event->type == RS_EVENT_COMMAND && strstr(event->text, "may or may not");
        }
    }
    CHECK(accepted > 0);
    CHECK_BETWEEN((server_read(world, NULL).length_ns - RS_HOUR) / RS_SECOND, accepted,
                  accepted + in_doubt);
    check_all_agree(world);
}
