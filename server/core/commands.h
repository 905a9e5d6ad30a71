/* A command's way from an operator to the screens: applied once, and, if the authority is durable,
 * stored before anyone hears of it. */
#ifndef SERVER_CORE_COMMANDS_H
#define SERVER_CORE_COMMANDS_H

#include "server/core/change.h"

typedef struct commands commands;

/* Who gave a command. */
typedef struct {
    uint64_t connection; /* 0 for the game's own */
    uint32_t peer;
    uint64_t client_id;
    char name[RS_NAME_SIZE];
} sender;

typedef struct {
    change change;
    sender sender;
} request;

commands *commands_create(const rs_authority_config *config, rooms *all, outbox *to_peers,
                          queue *events);
void commands_destroy(commands *self);

/* Takes over the request. It returns the outcome if that is known at once, and else RS_OK. */
rs_result commands_submit(commands *self, request *given, int64_t now_ns);

/* Answers it, and takes it over. */
void commands_refuse(commands *self, request *given, rs_result result, const char *reason,
                     int64_t now_ns);

/* Refuses what waits for a room that has closed, so that it cannot reach a new one of that name. */
void commands_forget_room(commands *self, const char *name, int64_t now_ns);

/* Puts a reload in the name of the operator who has asked for one, if any has. */
void commands_claim_reload(commands *self, request *reload);

/* RS_EVENT_SAVE or RS_EVENT_RELOAD, or 0. These are not queued with the others: a full queue drops
 * its oldest, and commands wait on these. */
rs_event_type commands_next_event(commands *self);

void commands_save_by(commands *self, int64_t at_ns);
bool commands_are_saving(const commands *self); /* RS_EVENT_SAVE has been taken, and not answered */
bool commands_are_idle(const commands *self);
void commands_saved(commands *self, const char *failure, int64_t now_ns);

void commands_run_timers(commands *self, int64_t now_ns);
int64_t commands_deadline(const commands *self);

void commands_write_receipts(wire *w, const commands *self);
void commands_take_receipts(commands *self, queue *receipts);

#endif
