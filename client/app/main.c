/* roundsync-client: shows a server's countdown in a window, in a terminal or as JSON. */
#include "client/app/json_output.h"
#include "client/app/terminal.h"
#include "client/app/window/window.h"
#include "shared/cli/file.h"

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
    file_fill_closed_streams();
    options chosen = options_parse(argv);
    session link;
    if (session_open(&link, &chosen)) {
        run_output(&link);
    }
    return session_close(&link);
}
