#include "client/ctl/desk.h"

#include "shared/cli/json_event.h"
#include "shared/cli/text.h"
#include "shared/cli/web_link.h"

#include <stdio.h>
#include <string.h>

#define ANSWER_WITHIN_NS (5 * RS_SECOND)
#define LINK_SIZE        (sizeof(web_link) + 3 * (RS_NAME_SIZE + sizeof(key_secret)))

/* A browser never sends what follows the #, so the secret stays off the network. */
static void print_link(const ctl_options *options, const rs_reading *reading,
                       const key_secret *secret)
{
    web_link pages = web_link_make(options->server, reading->web_port, reading->web_local);
    char link[LINK_SIZE] = "";
    text_append(link, sizeof link, "%sdesk", pages.text);
    if (options->room) {
        web_link_append(link, sizeof link, "?room=", options->room, strlen(options->room));
    }
    web_link_append(link, sizeof link, "#", secret->bytes, secret->length);
    if (pages.local) {
        report("this link opens on the server's machine alone");
    }
    if (options->json) {
        json_print(json_event("desk", rs_now(), json_pack("{ss}", "link", link)));
    } else {
        puts(link);
    }
}

bool desk_show(call *self)
{
    key_secret secret;
    rs_event synced;
    rs_reading reading = {.size = sizeof reading};
    if (!key_read_secret(&secret, self->options->key, &self->why) || !call_connect(self, false) ||
        !call_await_event(self, RS_EVENT_SYNCED, rs_now() + ANSWER_WITHIN_NS, &synced)) {
        return false;
    }
    rs_client_read(self->client, rs_now(), &reading);
    if (reading.web_port == 0) {
        return problem_set(&self->why, "%s serves no pages; start the server with --web",
                           self->options->server);
    }
    print_link(self->options, &reading, &secret);
    return true;
}
