/* Plays the cues. It reads the client from SDL's audio thread, so a busy window delays no sound. */
#ifndef CLIENT_APP_WINDOW_AUDIO_H
#define CLIENT_APP_WINDOW_AUDIO_H

#include "client/app/sound.h"

#include <SDL.h>
#include <stdatomic.h>

typedef struct {
    rs_client *client;
    SDL_AudioDeviceID device; /* 0 on a machine without one, which stays silent */
    atomic_bool muted;
    sound mixer;
} audio;

void audio_open(audio *self, rs_client *client, bool muted);
void audio_close(audio *self);

#endif
