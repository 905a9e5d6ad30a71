/* roundsync-ctl: gives one command, or asks how things stand. */
#include "client/ctl/desk.h"
#include "client/ctl/status.h"
#include "client/ctl/steer.h"
#include "shared/cli/args.h"

#include <stdlib.h>

static bool perform(call *self)
{
    switch (self->options->task) {
    case TASK_STEER:
        return steer(self);
    case TASK_DESK:
        return desk_show(self);
    default:
        return status_show(self);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    ctl_options options;
    ctl_options_parse(&options, argv);
    call self = call_begin(&options);
    bool done = perform(&self);
    call_end(&self);
    if (done) {
        return EXIT_SUCCESS;
    }
    report("%s", self.why.text);
    return self.bad_usage ? EXIT_USAGE : EXIT_FAILURE;
}
