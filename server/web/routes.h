/* What each path is answered with. */
#ifndef SERVER_WEB_ROUTES_H
#define SERVER_WEB_ROUTES_H

#include "server/web/http.h"
#include "server/web/metrics.h"
#include "server/web/websockets.h"

typedef struct routes routes;

routes *routes_open(websockets *peers);
void routes_close(routes *self);
void routes_begin(routes *self, const rs_authority *authority, const metrics *counted);

/* Its `user` is the routes. */
http_answerer routes_answer;

#endif
