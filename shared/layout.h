/* The bytes of each message's fields. */
#ifndef SHARED_LAYOUT_H
#define SHARED_LAYOUT_H

#include "shared/message.h"
#include "shared/wire.h"

typedef void layout_fn(wire *w, message *m);

typedef struct {
    uint8_t channel;
    layout_fn *fields;
    layout_fn *extension; /* the fields that version 2 adds, or null */
} layout;

/* Null if the type is unknown. */
const layout *layout_of(message_type type);

/* What signatures and the saved state share with the messages. Those of version 2 follow
 * those of version 1 if `extended` is set. */
void wire_signed_part(wire *w, msg_command *command, bool extended);
void wire_server_time(wire *w, int64_t *time_ns);
void wire_schedule_head(wire *w, schedule_head *head);
void wire_phase(wire *w, phase *part);
void wire_anchor(wire *w, anchor *point);
void wire_plan(wire *w, plan *points, bool extended);
void wire_notice(wire *w, notice *shown);
void wire_ranking(wire *w, player_list *ranking, bool extended);

#endif
