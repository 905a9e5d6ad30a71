#include "client/tools/lag/relay.h"
#include "client/tools/lag/udp.h"
#include "shared/cli/args.h"
#include "shared/cli/json_event.h"
#include "shared/cli/report.h"
#include "shared/cli/signals.h"
#include "shared/cli/text.h"
#include "shared/os/address.h"

#include <arpa/inet.h>
#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "Usage: roundsync-lag --listen PORT --to HOST:PORT --link NAME [--seed N]\n"
    "\n"
    "A UDP relay on loopback that delays and drops datagrams as the named link does,\n"
    "for up to 1,000 clients. Its first line is a JSON event that gives its port.\n"
    "\n"
    "  --listen PORT    where clients connect; 0 takes a free port\n"
    "  --to HOST:PORT   the server: localhost or an address in 127.0.0.0/8\n"
    "  --seed N         for the delays and the losses (default 1)\n"
    "  --link NAME      lan         0.15 ms each way\n"
    "                   wifi        1.5 ms, with spikes, and 1% lost\n"
    "                   internet    30 ms, with some queueing, and 1% lost\n"
    "                   mobile      25 ms, with long queues upstream, and 2% lost\n"
    "                   bloat       12 ms, and up to 150 more upstream half the time\n"
    "                   lossy       60 ms, and 15% lost\n"
    "                   bell        50 ms, give or take 8, with no steady floor\n"
    "                   reroute     20 ms and 45 ms by turns, 100 s of each\n"
    "                   asymmetric  50 ms up and 10 ms down\n"
    "                   far         a steady 100 ms each way\n"
    "\n"
    "Example:\n"
    "  roundsync-lag --listen 7341 --to 127.0.0.1:7340 --link mobile &\n"
    "  roundsync-client 127.0.0.1:7341\n";

static struct sockaddr_in parse_server(const char *text)
{
    const char *colon = strrchr(text, ':');
    char *end = NULL;
    long port = colon ? strtol(colon + 1, &end, 10) : 0;
    if (port < 1 || port > UINT16_MAX || *end) {
        args_fail("--to needs HOST:PORT, with a port from 1 to 65535, not '%s'", text);
    }
    char host[2 * INET_ADDRSTRLEN];
    snprintf(host, sizeof host, "%.*s", (int)(colon - text), text);
    struct sockaddr_in server = {.sin_family = AF_INET, .sin_port = htons((uint16_t)port)};
    if (inet_pton(AF_INET, strcmp(host, "localhost") == 0 ? "127.0.0.1" : host, &server.sin_addr) !=
            1 ||
        !address_is_loopback(server.sin_addr)) {
        args_fail("--to must be on loopback, such as 127.0.0.1:7340, not '%s'", text);
    }
    return server;
}

static const link_model *parse_link(const char *name)
{
    if (!link_find(name)) {
        char names[256] = "";
        for (size_t i = 0; link_at(i); i++) {
            text_append(names, sizeof names, "%s%s", i ? ", " : "", link_at(i)->name);
        }
        args_fail("--link must be one of %s, not '%s'", names, name);
    }
    return link_find(name);
}

/* Returns the port to listen on. */
static uint16_t parse_arguments(char **argv, relay_config *config)
{
    int64_t port = -1;
    for (args words = args_begin(argv, HELP); args_next(&words);) {
        if (args_flag(&words, "--listen")) {
            port = args_number(&words, 0, UINT16_MAX);
        } else if (args_flag(&words, "--to")) {
            config->server = parse_server(args_text(&words));
        } else if (args_flag(&words, "--link")) {
            config->link = parse_link(args_text(&words));
        } else if (args_flag(&words, "--seed")) {
            config->seed = (uint64_t)args_number(&words, 0, INT64_MAX);
        } else {
            args_unknown(&words);
        }
    }
    if (port < 0 || !config->server.sin_port || !config->link) {
        args_fail("--listen, --to and --link are all needed; see --help");
    }
    if (port == ntohs(config->server.sin_port)) {
        args_fail("--listen and --to need different ports");
    }
    return (uint16_t)port;
}

int main(int argc, char **argv)
{
    (void)argc;
    relay_config config = {.seed = 1};
    uint16_t port = parse_arguments(argv, &config);
    config.stop = signals_watch();
    config.listener = udp_open(port);
    if (config.listener < 0) {
        report("cannot listen on port %d: %s", port, strerror(errno));
        return EXIT_FAILURE;
    }
    json_t *fields = json_pack("{si}", "port", udp_port(config.listener));
    if (!json_print(json_event("listening", rs_now(), fields)) && errno != EPIPE) {
        report("cannot write the output: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    if (!relay_run(&config)) {
        report("cannot relay: %s", strerror(errno));
        return EXIT_FAILURE;
    }
    return EXIT_SUCCESS;
}
