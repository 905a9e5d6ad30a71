#include "client/tools/load/web_connection.h"

#ifndef WITHOUT_WEB

#include <errno.h>
#include <netinet/tcp.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <wslay/wslay.h>

static const char HANDSHAKE[] = "GET /ws HTTP/1.1\r\nHost: localhost\r\nConnection: Upgrade\r\n"
                                "Upgrade: websocket\r\nSec-WebSocket-Version: 13\r\n"
                                "Sec-WebSocket-Key: AAAAAAAAAAAAAAAAAAAAAA==\r\n\r\n";
static const char ACCEPTED[] = "HTTP/1.1 101";

typedef struct {
    web_connection *owner;
    int socket;
    bool upgraded;
    wslay_event_context_ptr frames; /* outlasts the socket, which may be closed from a callback */
} web_line;

struct web_connection {
    connection_config config;
    server_link *link;
    web_line lines[LINK_LINES];
};

static ssize_t on_read(wslay_event_context_ptr frames, uint8_t *bytes, size_t length, int flags,
                       void *user)
{
    (void)flags;
    ssize_t count = recv(((const web_line *)user)->socket, bytes, length, MSG_DONTWAIT);
    bool later = count < 0 && errno == EAGAIN;
    wslay_event_set_error(frames, later ? WSLAY_ERR_WOULDBLOCK : WSLAY_ERR_CALLBACK_FAILURE);
    return count > 0 ? count : -1;
}

static ssize_t on_write(wslay_event_context_ptr frames, const uint8_t *bytes, size_t length,
                        int flags, void *user)
{
    wslay_event_set_error(frames, WSLAY_ERR_CALLBACK_FAILURE);
    return send(((const web_line *)user)->socket, bytes, length,
                MSG_DONTWAIT | MSG_NOSIGNAL | (flags & WSLAY_MSG_MORE ? MSG_MORE : 0));
}

/* A mask guards proxies against a page's script, and loopback has neither. */
static int on_mask(wslay_event_context_ptr frames, uint8_t *mask, size_t length, void *user)
{
    (void)frames, (void)user;
    memset(mask, 0x5a, length);
    return 0;
}

static void on_message(wslay_event_context_ptr frames,
                       const struct wslay_event_on_msg_recv_arg *whole, void *user)
{
    (void)frames;
    const web_line *line = user;
    if (line->socket >= 0 && whole->opcode == WSLAY_BINARY_FRAME) {
        int64_t now_ns = rs_now();
        link_receive(line->owner->link, (int)(line - line->owner->lines), whole->msg,
                     whole->msg_length, now_ns, now_ns);
    }
}

static void hang_up(void *user, int number)
{
    web_line *line = &((web_connection *)user)->lines[number];
    if (line->socket >= 0) {
        close(line->socket);
    }
    line->socket = -1;
}

/* On loopback, connecting does not wait. */
static void dial(void *user, int number)
{
    static const struct wslay_event_callbacks CALLBACKS = {.recv_callback = on_read,
                                                           .send_callback = on_write,
                                                           .genmask_callback = on_mask,
                                                           .on_msg_recv_callback = on_message};
    web_connection *self = user;
    web_line *line = &self->lines[number];
    const struct sockaddr_in *server = &self->config.server;
    wslay_event_context_free(line->frames);
    *line = (web_line){.owner = self, .socket = socket(AF_INET, SOCK_STREAM | SOCK_CLOEXEC, 0)};
    if (wslay_event_context_client_init(&line->frames, &CALLBACKS, line) != 0 ||
        setsockopt(line->socket, IPPROTO_TCP, TCP_NODELAY, &(int){1}, sizeof(int)) != 0 ||
        connect(line->socket, (const struct sockaddr *)server, sizeof *server) != 0 ||
        send(line->socket, HANDSHAKE, strlen(HANDSHAKE), MSG_NOSIGNAL) < 0) {
        hang_up(self, number);
        return;
    }
    self->config.dialled(self->config.user, line->socket);
}

static void hear(void *user, const rs_event *event)
{
    const web_connection *self = user;
    self->config.hear(self->config.user, event);
}

web_connection *web_connection_open(connection_config config)
{
    web_connection *self = calloc(1, sizeof *self);
    server_link *link = link_create(config.replica, (link_owner){dial, hang_up, hear, self});
    if (!self || !link) {
        link_destroy(link);
        free(self);
        return NULL;
    }
    *self = (web_connection){config, link, {{.socket = -1}, {.socket = -1}}};
    return self;
}

void web_connection_close(web_connection *self)
{
    if (self) {
        link_destroy(self->link);
        wslay_event_context_free(self->lines[0].frames);
        wslay_event_context_free(self->lines[1].frames);
        free(self);
    }
}

/* False if the handshake has failed. The server's answer comes in one piece. */
static bool read_answer(web_line *line)
{
    char text[512] = "";
    ssize_t count = recv(line->socket, text, sizeof text - 1, MSG_PEEK | MSG_DONTWAIT);
    const char *end = strstr(text, "\r\n\r\n");
    if (!end || strncmp(text, ACCEPTED, strlen(ACCEPTED)) != 0) {
        return count < 0 && errno == EAGAIN;
    }
    line->upgraded = true;
    link_connected(line->owner->link, rs_now());
    return recv(line->socket, text, (size_t)(end - text) + 4, MSG_DONTWAIT) > 0;
}

int64_t web_connection_service(web_connection *self)
{
    for (int number = 0; number < LINK_LINES; number++) {
        web_line *line = &self->lines[number];
        if (line->socket >= 0 && !(line->upgraded ? wslay_event_recv(line->frames) == 0 &&
                                                        wslay_event_want_read(line->frames)
                                                  : read_answer(line))) {
            link_closed(self->link, number);
        }
    }
    int live = link_live_line(self->link);
    rs_packet packet = {.size = sizeof packet};
    while (rs_replica_next_packet(self->config.replica, rs_now(), &packet) == RS_OK) {
        if (live != LINK_NO_LINE) {
            struct wslay_event_msg whole = {WSLAY_BINARY_FRAME, packet.bytes, packet.length};
            wslay_event_queue_msg(self->lines[live].frames, &whole);
            wslay_event_send(self->lines[live].frames);
        }
    }
    link_service(self->link, rs_now());
    return link_deadline(self->link);
}

#else

web_connection *web_connection_open(connection_config config)
{
    (void)config;
    return NULL;
}

void web_connection_close(web_connection *self)
{
    (void)self;
}

int64_t web_connection_service(web_connection *self)
{
    (void)self;
    return RS_NEVER;
}

#endif
