#include "server/web/routes.h"

#include "server/web/files.h"
#include "server/web/headers.h"
#include "shared/cli/json_event.h"
#include "shared/cli/status.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>

#define POLICY                                                                                     \
    "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; worker-src 'self'; "                \
    "connect-src 'self'; style-src 'self'; img-src 'self'; base-uri 'none'; form-action 'self'"

/* Any site may frame a screen, but none may trick the operator into pressing the desk's buttons. */
#define DESK_POLICY POLICY "; frame-ancestors 'self'"

/* The list of rooms is reused for this many times as long as it took to make. */
#define ROOMS_REUSE 10

struct routes {
    websockets *peers;
    const rs_authority *authority;
    const metrics *counted;
    char *rooms;
    int64_t rooms_stale_ns;
};

routes *routes_open(websockets *peers)
{
    routes *self = calloc(1, sizeof *self);
    if (self) {
        self->peers = peers;
    }
    return self;
}

void routes_close(routes *self)
{
    if (self) {
        free(self->rooms);
        free(self);
    }
}

void routes_begin(routes *self, const rs_authority *authority, const metrics *counted)
{
    self->authority = authority;
    self->counted = counted;
}

static http_answer for_any_origin(http_answer answer)
{
    return http_with(answer, "Access-Control-Allow-Origin", "*");
}

/* A browser asks again each time, so an upgraded server's pages are used at once. */
static http_answer serve_file(http_request *request, const web_file *file)
{
    bool gzipped = headers_list_has(http_header(request, "Accept-Encoding"), "gzip");
    bool cached = headers_list_has(http_header(request, "If-None-Match"), file->etag);
    web_bytes body = gzipped ? file->gzipped : file->plain;
    http_answer answer = {
        cached ? MHD_HTTP_NOT_MODIFIED : MHD_HTTP_OK,
        MHD_create_response_from_buffer(body.length, (void *)body.bytes, MHD_RESPMEM_PERSISTENT)};
    if (gzipped) {
        http_with(answer, "Content-Encoding", "gzip");
    }
    http_with(answer, "Content-Type", file->type);
    http_with(answer, "ETag", file->etag);
    http_with(answer, "Cache-Control", "no-cache");
    http_with(answer, "Vary", "Accept-Encoding");
    http_with(answer, "Content-Security-Policy",
              strcmp(file->path, "/desk") == 0 ? DESK_POLICY : POLICY);
    return for_any_origin(answer);
}

static char *list_rooms(const rs_authority *authority, int64_t now_ns)
{
    json_t *list = json_array();
    rs_reading reading = {.size = sizeof reading};
    for (char room[RS_NAME_SIZE] = ""; rs_authority_next_room(authority, room) == RS_OK;) {
        rs_authority_read(authority, room, now_ns, &reading);
        json_array_append_new(list, status_json(&reading));
    }
    return json_line(list);
}

static http_answer serve_rooms(routes *self)
{
    int64_t now_ns = rs_now();
    if (now_ns >= self->rooms_stale_ns) {
        free(self->rooms);
        self->rooms = list_rooms(self->authority, now_ns);
        self->rooms_stale_ns = now_ns + ROOMS_REUSE * (rs_now() - now_ns);
    }
    return self->rooms ? for_any_origin(http_text(MHD_HTTP_OK, "application/json", self->rooms))
                       : (http_answer){0};
}

static http_answer serve_metrics(const routes *self)
{
    char *text = metrics_text(self->counted);
    http_answer answer = {0};
    if (text) {
        answer = http_text(MHD_HTTP_OK, "text/plain; version=0.0.4; charset=utf-8", text);
    }
    free(text);
    return answer;
}

/* The peer gets a copy of the socket, so that the library can free all that it holds. */
static void on_upgraded(void *user, http_request *request, void *context, const char *early,
                        size_t early_length, MHD_socket socket,
                        struct MHD_UpgradeResponseHandle *handle)
{
    (void)request, (void)context, (void)early;
    /* A client must wait for the handshake, and for the greeting, before it says anything. */
    int copy = early_length == 0 ? fcntl(socket, F_DUPFD_CLOEXEC, 0) : -1;
    if (copy >= 0) {
        websockets_adopt(user, copy);
    }
    MHD_upgrade_action(handle, MHD_UPGRADE_ACTION_CLOSE);
}

/* Any origin may connect: there are no cookies to ride on, and commands are signed. */
static http_answer serve_websocket(const routes *self, http_request *request)
{
    char accept[HEADERS_ACCEPT_SIZE];
    if (!headers_list_has(http_header(request, "Upgrade"), "websocket") ||
        !headers_list_has(http_header(request, "Sec-WebSocket-Version"), "13") ||
        !headers_accept_key(http_header(request, "Sec-WebSocket-Key"), accept)) {
        return http_with(http_text(MHD_HTTP_BAD_REQUEST, HTTP_PLAIN,
                                   "This is no WebSocket handshake. A proxy must pass on the "
                                   "Upgrade header.\n"),
                         "Sec-WebSocket-Version", "13");
    }
    http_answer answer = {MHD_HTTP_SWITCHING_PROTOCOLS,
                          MHD_create_response_for_upgrade(on_upgraded, self->peers)};
    return http_with(http_with(answer, "Upgrade", "websocket"), "Sec-WebSocket-Accept", accept);
}

http_answer routes_answer(void *user, http_request *request, const char *path)
{
    if (strcmp(path, "/ws") == 0) {
        return serve_websocket(user, request);
    }
    if (strcmp(path, "/api/rooms") == 0) {
        return serve_rooms(user);
    }
    if (strcmp(path, "/metrics") == 0) {
        return serve_metrics(user);
    }
    if (strcmp(path, "/healthz") == 0) {
        return http_text(MHD_HTTP_OK, HTTP_PLAIN, "ok\n");
    }
    for (const web_file *file = WEB_FILES; file->path; file++) {
        if (strcmp(path, file->path) == 0) {
            return serve_file(request, file);
        }
    }
    return http_text(MHD_HTTP_NOT_FOUND, HTTP_PLAIN,
                     "There is no such page. Try /, /play, /desk or /board.\n");
}
