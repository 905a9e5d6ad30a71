#include "server/web/http.h"

#include "roundsync.h"
#include "shared/nanos.h"

#include <stdlib.h>
#include <string.h>
#include <sys/queue.h>

#define MAX_REQUEST_BYTES ((size_t)8 * 1024)
#define POOL_BYTES                                                                                 \
    (3 * MAX_REQUEST_BYTES) /* also holds a copy of the cookies, and the answer's head */

/* To send a request, or to take its answer. The library's own timeout starts again with every
 * byte, so a trickle would hold a connection for ever. */
#define PATIENCE_NS (10 * RS_SECOND)

/* Those that have been cut off still count for the library, until its next run. */
#define SPARE_CONNECTIONS 16

typedef struct caller {
    TAILQ_ENTRY(caller) in_line;
    int socket; /* -1 once it has been cut off, and has left the line */
    int64_t due_ns;
} caller;

struct http {
    struct MHD_Daemon *daemon;
    http_answerer *answer;
    void *user;
    TAILQ_HEAD(, caller) line; /* in order of `due_ns` */
    uint32_t vacancies;
    int64_t due_ns;
    int64_t rested_ns;
    bool upgraded;
};

/* ---- Connections --------------------------------------------------------------------------- */

static void leave_line(http *self, caller *who)
{
    if (who && who->socket >= 0) {
        TAILQ_REMOVE(&self->line, who, in_line);
        who->socket = -1;
        self->vacancies++;
    }
}

/* The library finds it closed, and tidies up. */
static void cut_off(http *self, caller *who)
{
    shutdown(who->socket, SHUT_RDWR);
    leave_line(self, who);
}

/* Idle connections must not keep a newcomer out, so the one that has waited longest gives way. */
static void join_line(http *self, caller *who, http_request *request)
{
    leave_line(self, who);
    if (self->vacancies == 0) {
        cut_off(self, TAILQ_FIRST(&self->line));
    }
    who->socket = MHD_get_connection_info(request, MHD_CONNECTION_INFO_CONNECTION_FD)->connect_fd;
    who->due_ns = rs_now() + PATIENCE_NS;
    TAILQ_INSERT_TAIL(&self->line, who, in_line);
    self->vacancies--;
}

static void on_connection(void *user, http_request *request, void **context,
                          enum MHD_ConnectionNotificationCode code)
{
    if (code == MHD_CONNECTION_NOTIFY_CLOSED) {
        leave_line(user, *context);
        free(*context);
        return;
    }
    caller *who = *context = malloc(sizeof *who);
    if (who) {
        who->socket = -1;
        join_line(user, who, request);
    }
}

/* ---- Requests ------------------------------------------------------------------------------ */

const char *http_header(http_request *request, const char *name)
{
    const char *value = MHD_lookup_connection_value(request, MHD_HEADER_KIND, name);
    return value ? value : "";
}

http_answer http_with(http_answer answer, const char *header, const char *value)
{
    if (answer.response) {
        MHD_add_response_header(answer.response, header, value);
    }
    return answer;
}

http_answer http_text(unsigned status, const char *type, const char *text)
{
    http_answer answer = {
        status, MHD_create_response_from_buffer(strlen(text), (void *)text, MHD_RESPMEM_MUST_COPY)};
    return http_with(http_with(answer, "Content-Type", type), "Cache-Control", "no-store");
}

/* The status is 0 if the request is within the limits. */
static http_answer refusal(http_request *request, const char *method)
{
    const char *length = http_header(request, "Content-Length");
    if (MHD_get_connection_info(request, MHD_CONNECTION_INFO_REQUEST_HEADER_SIZE)->header_size >
        MAX_REQUEST_BYTES) {
        return http_text(MHD_HTTP_REQUEST_HEADER_FIELDS_TOO_LARGE, HTTP_PLAIN,
                         "A request is limited to 8 KiB.\n");
    }
    if (strcmp(method, "GET") != 0 && strcmp(method, "HEAD") != 0) {
        return http_with(
            http_text(MHD_HTTP_METHOD_NOT_ALLOWED, HTTP_PLAIN, "Only GET and HEAD are served.\n"),
            "Allow", "GET, HEAD");
    }
    if (length[strspn(length, "0")] || http_header(request, "Transfer-Encoding")[0]) {
        return http_text(MHD_HTTP_CONTENT_TOO_LARGE, HTTP_PLAIN, "A request may have no body.\n");
    }
    return (http_answer){0};
}

static enum MHD_Result give(http_request *request, http_answer answer)
{
    if (!answer.response) {
        return MHD_NO;
    }
    http_with(answer, "X-Content-Type-Options", "nosniff");
    enum MHD_Result queued = MHD_queue_response(request, answer.status, answer.response);
    MHD_destroy_response(answer.response);
    return queued;
}

/* It is called after the headers, when an answer also ends the connection, and again at the end. */
static enum MHD_Result on_request(void *user, http_request *request, const char *path,
                                  const char *method, const char *version, const char *body,
                                  size_t *body_size, /* NOLINT(readability-non-const-parameter) */
                                  void **context)
{
    (void)version, (void)body, (void)body_size;
    http *self = user;
    caller *who =
        MHD_get_connection_info(request, MHD_CONNECTION_INFO_SOCKET_CONTEXT)->socket_context;
    if (!who || who->socket < 0) {
        return MHD_NO;
    }
    if (!*context) {
        *context = who;
        http_answer refused = refusal(request, method);
        return refused.status ? give(request, refused) : MHD_YES;
    }
    join_line(self, who, request);
    http_answer answer = self->answer(self->user, request, path);
    self->upgraded |= answer.status == MHD_HTTP_SWITCHING_PROTOCOLS;
    return give(request, answer);
}

/* ---- The daemon ---------------------------------------------------------------------------- */

http *http_open(int listener, uint32_t most_connections, http_answerer *answer, void *user)
{
    http *self = calloc(1, sizeof *self);
    if (!self) {
        return NULL;
    }
    *self = (http){.answer = answer, .user = user, .vacancies = most_connections};
    TAILQ_INIT(&self->line);
    /* clang-format off */
    self->daemon = MHD_start_daemon(
        MHD_USE_EPOLL | MHD_ALLOW_UPGRADE, 0, NULL, NULL, on_request, self,
        MHD_OPTION_LISTEN_SOCKET, listener,
        MHD_OPTION_CONNECTION_LIMIT, most_connections + SPARE_CONNECTIONS,
        MHD_OPTION_CONNECTION_MEMORY_LIMIT, POOL_BYTES,
        MHD_OPTION_NOTIFY_CONNECTION, on_connection, self,
        MHD_OPTION_END);
    /* clang-format on */
    if (!self->daemon) {
        free(self);
        return NULL;
    }
    return self;
}

void http_close(http *self)
{
    if (self) {
        MHD_stop_daemon(self->daemon);
        free(self);
    }
}

int http_descriptor(const http *self)
{
    return MHD_get_daemon_info(self->daemon, MHD_DAEMON_INFO_EPOLL_FD)->epoll_fd;
}

/* Returns when to run again, if no input comes. */
static int64_t run(http *self, int64_t now_ns)
{
    while (!TAILQ_EMPTY(&self->line) && TAILQ_FIRST(&self->line)->due_ns <= now_ns) {
        cut_off(self, TAILQ_FIRST(&self->line));
    }
    self->upgraded = false;
    MHD_run(self->daemon);
    /* The library lets go of an upgraded connection in its next run, but does not ask for one. */
    MHD_UNSIGNED_LONG_LONG wait_ms = 0;
    if (self->upgraded || (MHD_get_timeout(self->daemon, &wait_ms) == MHD_YES && wait_ms == 0)) {
        return now_ns;
    }
    return TAILQ_EMPTY(&self->line) ? RS_NEVER : TAILQ_FIRST(&self->line)->due_ns;
}

/* After each run it rests for as long, so a flood of requests leaves the peers half the time. */
void http_service(http *self, bool has_input)
{
    int64_t now_ns = rs_now();
    if (now_ns >= self->rested_ns && (has_input || now_ns >= self->due_ns)) {
        self->due_ns = run(self, now_ns);
        self->rested_ns = 2 * rs_now() - now_ns;
    }
}

int64_t http_deadline(const http *self)
{
    return self->due_ns;
}
