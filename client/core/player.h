/* This client as a player: its name, its being ready, and its presses. It outlives connections. */
#ifndef CLIENT_CORE_PLAYER_H
#define CLIENT_CORE_PLAYER_H

#include "client/core/announcer.h"
#include "shared/message.h"

typedef struct player player;

player *player_create(announcer *news, const char *name);
void player_destroy(player *self);

/* The server's word for this client, once it has given one. */
const char *player_name(const player *self);

void player_connect(player *self, bool new_server);
void player_take_standing(player *self, const msg_standing *standing);
void player_take_ranking(player *self, const player_list *list);

/* `line` is null until there is one. */
rs_result player_set_ready(player *self, bool ready, const timeline *line, int64_t server_ns);
rs_result player_press(player *self, const position *then, int64_t bound_ns, int64_t now_ns);

/* Call it whenever the plan or the phase may have changed. */
void player_follow(player *self, const timeline *line, bool new_plan, int64_t server_ns);

/* MSG_BUZZ, MSG_READY or 0. */
message_type player_next_type(const player *self, bool has_plan);
void player_write(player *self, message *out);

/* Takes a local time, and returns the one at which next to call. */
int64_t player_run_timers(player *self, int64_t now_ns);

/* Returns the server time at which that changes by itself, or RS_NEVER. */
int64_t player_describe(const player *self, const position *now, rs_reading *out);

#endif
