#include "client/web/chimes.h"

#include "client/web/host.h"
#include "client/web/screen.h"
#include "shared/nanos.h"

#include <stdlib.h>

/* Enough for a busy page and its speaker, and well within the lead of an operator's pause. */
#define AHEAD_NS (150 * RS_MILLISECOND)

int64_t chimes_advance(chimes *self, int64_t now_ns)
{
    rs_reading reading = screen_read(now_ns + AHEAD_NS);
    int64_t due_ns = self->changes_ns <= reading.local_ns ? self->changes_ns : now_ns;
    cue_set set = sound_pick(&self->picker, &reading);
    for (cue which = 0; which < CUE_KINDS; which++) {
        if (set.due[which]) {
            begin_object();
            put_text("type", "cue");
            put_text("cue", cue_name(which));
            put_number("at", local_clock_stamp(&screen.clock, due_ns));
            end(NULL);
        }
    }
    self->changes_ns = reading_next_change(&reading);
    return min_i64(self->changes_ns - AHEAD_NS, now_ns + RS_SECOND);
}

/* Says where a cue's samples are, which stay there until the page's copy is next replaced. False
 * past the last cue. */
bool EXPORT(chimes_render)(cue which)
{
    static float *samples;
    samples = samples ? samples : malloc(sizeof(float[SOUND_LONGEST]));
    if (which >= CUE_KINDS || !samples) {
        return false;
    }
    begin_object();
    put_text("cue", cue_name(which));
    put_number("rate", SOUND_RATE);
    put_number("length", sound_render(which, samples));
    put_number("at", (double)(uintptr_t)samples);
    end(NULL);
    return true;
}
