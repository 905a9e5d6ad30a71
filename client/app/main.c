/* roundsync-client: shows a server's countdown in a window, in a terminal or as JSON. */
#include "client/app/json_output.h"
#include "client/app/terminal.h"
#include "client/app/window/window.h"

#include <fcntl.h>
#include <unistd.h>

/* A closed standard stream's number would go to the next file or socket that is opened. */
static void fill_closed_streams(void)
{
    int descriptor = 0;
    do {
        descriptor = open("/dev/null", O_RDONLY);
    } while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    close(descriptor);
}

static void run_output(session *link)
{
    output_kind kind = link->chosen->output;
    problem why;
    if (kind == OUTPUT_JSON) {
        json_output_run(link);
    } else if (kind == OUTPUT_TERMINAL) {
        terminal_run(link);
    } else if (window_run(link, &why)) {
        return;
    } else if (kind == OUTPUT_WINDOW) {
        session_fail(link, "%s; try --output terminal", why.text);
    } else {
        report("%s, so the countdown is shown in the terminal", why.text);
        terminal_run(link);
    }
}

int main(int argc, char **argv)
{
    (void)argc;
    fill_closed_streams();
    options chosen = options_parse(argv);
    session link;
    if (session_open(&link, &chosen)) {
        run_output(&link);
    }
    return session_close(&link);
}
