/* Plays the cues. It reads the client from SDL's audio thread, so a busy window delays no sound. */
#ifndef CLIENT_APP_WINDOW_AUDIO_H
#define CLIENT_APP_WINDOW_AUDIO_H

#include "client/view/sound.h"

#include <SDL.h>
#include <stdatomic.h>

/* Start from zeros, with the first three fields and the mixer's clips filled in. */
typedef struct {
    rs_client *client;
    int volume; /* percent */
    atomic_bool muted;
    sound_mixer mixer;
    SDL_AudioDeviceID device; /* 0 while there is none */
    int64_t retry_ns;
} audio;

/* Opens the default device if none is playing: at first, and after one has gone away. That
 * can take milliseconds, so call it when no frame is about to be due. */
void audio_tend(audio *self, int64_t now_ns);
void audio_close(audio *self);

#endif
