#include "server/app/pages.h"

#include "server/app/listener.h"
#include "shared/cli/json_event.h"
#include "shared/cli/text.h"
#include "shared/cli/web_link.h"
#include "shared/os/address.h"

#include <arpa/inet.h>
#include <unistd.h>

/* A camera needs dark on light, whatever the terminal's own colours. */
#define BLACK_ON_WHITE "\x1b[38;5;16;48;5;231m"
#define PLAIN          "\x1b[m"

web *pages_open(const server_options *options, struct sockaddr_in udp, problem *why)
{
    uint32_t peers = options->max_clients + GUEST_SLOTS;
    struct sockaddr_in tcp = udp;
    if (options->web_port != WEB_ON_SAME_PORT) {
        tcp.sin_port = htons((uint16_t)options->web_port);
    }
    web *pages = web_open(tcp, peers, why);
    if (!pages && options->web_port == WEB_ON_SAME_PORT && options->port == 0) {
        tcp.sin_port = 0; /* the number was picked for being free in UDP alone */
        pages = web_open(tcp, peers, why);
    }
    return pages;
}

/* Each character is two modules, one above the other. */
static void show_code(journal *log, const char *link)
{
    static const char *const HALVES[2][2] = {{" ", "\u2584"}, {"\u2580", "\u2588"}};
    qr_code code;
    qr_code_make(&code, link);
    for (int y = 0; y < code.side; y += 2) {
        char line[4 * QR_MOST_MODULES] = BLACK_ON_WHITE;
        for (int x = 0; x < code.side; x++) {
            bool lower = y + 1 < code.side && code.dark[y + 1][x];
            text_append(line, sizeof line, "%s", HALVES[code.dark[y][x]][lower]);
        }
        text_append(line, sizeof line, PLAIN);
        journal_show(log, line);
    }
}

void pages_announce(const web *pages, const server_options *options, struct sockaddr_in udp,
                    journal *log)
{
    web_link link =
        web_link_make(inet_ntoa(udp.sin_addr), web_port(pages), address_is_loopback(udp.sin_addr));
    journal_write(log, json_event("web", rs_now(), json_pack("{ss}", "link", link.text)),
                  "open %s in a browser%s; players open %splay", link.text,
                  link.local ? " on this machine" : "", link.text);
    if (!link.local && isatty(STDERR_FILENO)) {
        show_code(log, link.text);
    }
    if (web_peers(pages) < options->max_clients) {
        journal_warn(log, "only %u pages can connect: raise the limit on open files (ulimit -Hn)",
                     web_peers(pages));
    }
}
