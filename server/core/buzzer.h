/* A room's buzzer: which presses count, in which race, and when a race is over. */
#ifndef SERVER_CORE_BUZZER_H
#define SERVER_CORE_BUZZER_H

#include "server/core/delay.h"
#include "server/core/record.h"

typedef struct buzzer buzzer;

/* A press as it came in. */
typedef struct {
    const identity *who;
    const message *packet;
    const delay_meter *delay;
    int64_t arrived_ns;
} incoming_press;

buzzer *buzzer_create(void);
void buzzer_destroy(buzzer *self);

/* RS_OK if the press counts, or has counted before. If it is its race's first, `first` becomes
 * where the match stood at that time. */
rs_result buzzer_press(buzzer *self, const record *match, incoming_press in, position *first);

/* The name of a player who may have pressed is settled; it is empty if they have left first. */
void buzzer_name(buzzer *self, const record *match, const identity *who);

/* Null if nobody has pressed. */
const identity *buzzer_leader(const buzzer *self, race which);

/* Fills in `buzzed_ns` and `pressed`, for the standing's race. */
void buzzer_describe(const buzzer *self, const identity *who, msg_standing *standing);

/* The ranking to show during a race: its own, or else the latest before it. False if there is none.
 */
bool buzzer_ranking(const buzzer *self, race during, player_list *list);

/* RS_EVENT_RESULT or RS_EVENT_FINAL. Without a position the room is closing, and all is final. */
bool buzzer_next_event(buzzer *self, const position *now, int64_t now_ns, rs_event *event);
int64_t buzzer_deadline(const buzzer *self);

/* The server was away from one time to the other, which is not held against any player. */
void buzzer_excuse(buzzer *self, int64_t saved_ns, int64_t now_ns);

void buzzer_layout_1(wire *w, buzzer *self);
void buzzer_layout(wire *w, buzzer *self);

#endif
