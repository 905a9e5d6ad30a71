/* Synthesises the cues, each starting on the sample at which it is due. Pure. */
#ifndef CLIENT_APP_SOUND_H
#define CLIENT_APP_SOUND_H

#include "client/view/cues.h"

#define SOUND_RATE 48000

/* Start from all zeros. */
typedef struct {
    cues sounded;
    int64_t changes_ns; /* as the previous reading foretold */
    bool playing[CUE_KINDS];
    int position[CUE_KINDS]; /* in samples; negative until it begins */
} sound;

int64_t sound_length_ns(int samples);

/* Fills a buffer whose last sample will be heard at the reading's time. */
void sound_fill(sound *self, const rs_reading *reading, float *buffer, int samples);

#endif
