#include "client/tools/link.h"

#include "roundsync.h"

#include <math.h>
#include <strings.h>

#define LEAST_DELAY_MS    0.05
#define BLOAT_PERIOD_NS   (40 * RS_SECOND)
#define REROUTE_PERIOD_NS (200 * RS_SECOND)

/* clang-format off */
static const link_model LINKS[] = {
    /*             floor         queue     stages jitter  spike      loss  bloat reroute drift */
    {"lan",        {0.15, 0.15}, {0.05, 0.05}, 1,  0,   0.01,   2,  0,       0,    0,     20},
    {"wifi",       {1.5, 1.5},   {3, 2},       1,  0,   0.05,  60,  0.01,    0,    0,    -45},
    {"internet",   {30, 30},     {4, 4},       1,  0,   0.02,  40,  0.01,    0,    0,     60},
    {"mobile",     {25, 25},     {20, 8},      2,  0,   0.03, 150,  0.02,    0,    0,    -80},
    {"bloat",      {12, 12},     {2, 2},       1,  0,   0,      0,  0.005, 150,    0,     35},
    {"lossy",      {60, 60},     {8, 8},       1,  0,   0.02, 100,  0.15,    0,    0,    100},
    {"bell",       {50, 50},     {0, 0},       0,  8,   0,      0,  0,       0,    0,    -30},
    {"reroute",    {20, 20},     {4, 4},       1,  0,   0.02,  40,  0.01,    0,   25,     40},
    {"asymmetric", {50, 10},     {1, 1},       1,  0,   0,      0,  0,       0,    0,     50},
    {"far",        {100, 100},   {0, 0},       0,  0,   0,      0,  0,       0,    0,    -25},
};
/* clang-format on */

const link_model *link_at(size_t index)
{
    return index < sizeof LINKS / sizeof LINKS[0] ? &LINKS[index] : NULL;
}

const link_model *link_find(const char *name)
{
    size_t index = 0;
    while (link_at(index) && strcasecmp(link_at(index)->name, name) != 0) {
        index++;
    }
    return link_at(index);
}

static bool in_second_half(int64_t age_ns, int64_t period_ns)
{
    return age_ns % period_ns >= period_ns / 2;
}

int64_t link_delay_ns(const link_model *model, rng *random, link_direction direction,
                      int64_t age_ns)
{
    if (rng_chance(random, model->loss)) {
        return LINK_DROPPED;
    }
    double delay_ms = model->floor_ms[direction];
    if (in_second_half(age_ns, REROUTE_PERIOD_NS)) {
        delay_ms += model->reroute_ms;
    }
    for (int stage = 0; stage < model->queue_stages; stage++) {
        delay_ms += rng_exponential(random, model->queue_ms[direction] / model->queue_stages);
    }
    if (model->jitter_ms > 0) {
        delay_ms = fmax(LEAST_DELAY_MS, delay_ms + rng_normal(random, model->jitter_ms));
    }
    if (rng_chance(random, model->spike_chance)) {
        delay_ms += rng_exponential(random, model->spike_ms);
    }
    if (direction == LINK_UP && in_second_half(age_ns, BLOAT_PERIOD_NS)) {
        delay_ms += model->bloat_ms * (1 + rng_unit(random)) / 2;
    }
    return llround(delay_ms * (double)RS_MILLISECOND);
}
