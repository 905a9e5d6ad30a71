/* HTTP connections, and the limits that they are held to. Only GET and HEAD get past it. */
#ifndef SERVER_WEB_HTTP_H
#define SERVER_WEB_HTTP_H

#include <microhttpd.h>
#include <stdbool.h>

typedef struct MHD_Connection http_request;

typedef struct {
    unsigned status;
    struct MHD_Response *response; /* null if memory ran out */
} http_answer;

typedef http_answer http_answerer(void *user, http_request *request, const char *path);

typedef struct http http;

/* Takes over the listening socket. */
http *http_open(int listener, uint32_t most_connections, http_answerer *answer, void *user);
void http_close(http *self);

/* Call http_service when this has input, or at the deadline. */
int http_descriptor(const http *self);
int64_t http_deadline(const http *self);
void http_service(http *self, bool has_input);

/* "" if the request has no such header. */
const char *http_header(http_request *request, const char *name);

/* These copy their texts. */
http_answer http_text(unsigned status, const char *type, const char *text);
http_answer http_with(http_answer answer, const char *header, const char *value);

#define HTTP_PLAIN "text/plain; charset=utf-8"

#endif
