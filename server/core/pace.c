#include "server/core/pace.h"

#include "shared/message.h"
#include "shared/nanos.h"

#define REQUESTS_A_SECOND 8000
#define LATE_NS           (100 * RS_MILLISECOND)

/* Each cut lengthens the interval by an eighth of the usual. A second in which most replies were
 * late makes four, and any other takes one back. */
#define CUTS_WHEN_LATE 4
#define MOST_CUTS      24

void pace_note_reply(pace *self, int64_t waited_ns, int64_t now_ns)
{
    if (now_ns - self->judged_ns >= RS_SECOND) {
        int64_t cuts = self->cuts + (self->lateness > 0 ? CUTS_WHEN_LATE : -1);
        *self = (pace){.cuts = (int32_t)clamp_i64(cuts, 0, MOST_CUTS), .judged_ns = now_ns};
    }
    self->lateness += waited_ns > LATE_NS ? 1 : -1;
}

int64_t pace_interval(const pace *self, uint32_t clients)
{
    int64_t usual_ns = clients * (RS_SECOND / REQUESTS_A_SECOND);
    return clamp_i64(usual_ns + usual_ns / 8 * self->cuts, SAMPLE_INTERVAL_NS,
                     MAX_SAMPLE_INTERVAL_NS);
}
