/* One server, with screens that stay behind lossy links, visitors that come and go, and an
 * operator. Each function that returns false has reported why. */
#ifndef TESTS_TOOLS_SOAK_SITE_H
#define TESTS_TOOLS_SOAK_SITE_H

#include "client/tools/random.h"
#include "tests/tools/soak/tally.h"

#include <limits.h>

#define SITE_SCREENS  2
#define SITE_VISITORS 4

typedef struct {
    const char *name;
    char state[PATH_MAX];
    rng random;

    endpoint server;
    endpoint relays[SITE_SCREENS];
    child *screens[SITE_SCREENS];
    child *visitors[SITE_VISITORS];
    child *ctl;

    tally of_server;
    tally of_screens[SITE_SCREENS];
    tally of_visitors;
    int visits;
    int commands; /* accepted */
    int restarts;
} site;

bool site_open(site *self, const char *name, const char *folder);
void site_close(site *self);

/* Takes readings and footprints, replaces a visitor and gives a command. */
bool site_turn(site *self, int quarter);

/* Ends the server, by turns cleanly and not, and starts another on its port and state. */
bool site_restart(site *self);

/* Prints its rows. */
bool site_judge(const site *self);

#endif
