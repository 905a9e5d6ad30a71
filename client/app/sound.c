#include "client/app/sound.h"

#include <math.h>

#define MAX_NOTES 3
#define ATTACK_S  0.003 /* any faster would click */
#define LOUDNESS  0.13  /* of one note, so that an end and a start together do not clip */
#define LONGEST   (2 * SOUND_RATE)

typedef struct {
    double hertz, begins_s, lasts_s;
} note;

/* All in A major, since one phase's end is often the next one's start. */
static const note TUNES[CUE_KINDS][MAX_NOTES] = {
    [CUE_END] = {{220.0, 0, 1.8}, {329.6, 0, 1.6}, {440.0, 0, 1.4}},
    [CUE_START] = {{880.0, 0, 0.7}, {1318.5, 0, 0.7}},
    [CUE_WARN] = {{659.3, 0, 0.35}, {554.4, 0.22, 0.35}, {659.3, 0.44, 0.6}},
    [CUE_COUNT] = {{659.3, 0, 0.18}, {659.3, 0, 0.18}},
};

static double note_level(const note *self, double time_s)
{
    double age_s = time_s - self->begins_s;
    if (age_s < 0 || age_s >= self->lasts_s) {
        return 0;
    }
    double fade = 1 - age_s / self->lasts_s;
    double angle = 2 * M_PI * self->hertz * age_s;
    /* The overtones carry a low note through small speakers. */
    double wave = sin(angle) + 0.35 * sin(2 * angle) + 0.15 * sin(3 * angle);
    return LOUDNESS * fmin(age_s / ATTACK_S, 1) * fade * fade * wave;
}

static void mix(sound *self, cue which, float *buffer, int samples)
{
    for (int i = 0; i < samples; i++) {
        double time_s = (double)self->position[which]++ / SOUND_RATE;
        for (int n = 0; n < MAX_NOTES; n++) {
            buffer[i] += (float)note_level(&TUNES[which][n], time_s);
        }
    }
    self->playing[which] = self->position[which] < LONGEST;
}

int64_t sound_length_ns(int samples)
{
    return samples * RS_SECOND / SOUND_RATE;
}

void sound_fill(sound *self, const rs_reading *reading, float *buffer, int samples)
{
    int64_t first_ns = reading->local_ns - sound_length_ns(samples);
    bool foretold = self->changes_ns > first_ns && self->changes_ns <= reading->local_ns;
    int delay = foretold ? (int)((self->changes_ns - first_ns) * SOUND_RATE / RS_SECOND) : 0;
    self->changes_ns = reading->changes_ns;

    for (int i = 0; i < samples; i++) {
        buffer[i] = 0;
    }
    cue_set set = cues_advance(&self->sounded, reading);
    for (cue which = 0; which < CUE_KINDS; which++) {
        if (set.due[which]) {
            self->playing[which] = true;
            self->position[which] = -delay;
        }
        if (self->playing[which]) {
            mix(self, which, buffer, samples);
        }
    }
}
