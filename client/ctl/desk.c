#include "client/ctl/desk.h"

#include "shared/cli/json_event.h"
#include "shared/cli/text.h"
#include "shared/cli/web_link.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

#define ANSWER_WITHIN_NS (5 * RS_SECOND)
#define LINK_SIZE        (sizeof(web_link) + 3 * (RS_NAME_SIZE + sizeof(key_secret)))

static void append_encoded(char link[LINK_SIZE], const char *before, const void *text,
                           size_t length)
{
    text_append(link, LINK_SIZE, "%s", before);
    for (const unsigned char *at = text; length > 0; at++, length--) {
        bool plain = isalnum(*at) || (*at && strchr("-._~", *at));
        text_append(link, LINK_SIZE, plain ? "%c" : "%%%02X", *at);
    }
}

/* A browser never sends what follows the #, so the secret stays off the network. */
static void print_link(const ctl_options *options, uint16_t port, const key_secret *secret)
{
    char link[LINK_SIZE] = "";
    text_append(link, sizeof link, "%sdesk", web_link_make(options->server, port).text);
    if (options->room) {
        append_encoded(link, "?room=", options->room, strlen(options->room));
    }
    append_encoded(link, "#", secret->bytes, secret->length);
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
    print_link(self->options, reading.web_port, &secret);
    return true;
}
