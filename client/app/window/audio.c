#include "client/app/window/audio.h"

#include "client/app/window/hush.h"

#include <string.h>

#define BUFFER_SAMPLES 1024

static void fill(void *user, Uint8 *bytes, int length)
{
    audio *self = user;
    int samples = length / (int)sizeof(float);
    /* One buffer is playing now, so this one ends two buffers from now. */
    rs_reading reading = {.size = sizeof reading};
    rs_client_read(self->client, rs_now() + 2 * sound_length_ns(samples), &reading);
    sound_fill(&self->mixer, &reading, (void *)bytes, samples);
    if (self->muted) {
        memset(bytes, 0, (size_t)length);
    }
}

void audio_open(audio *self, rs_client *client, bool muted)
{
    *self = (audio){.client = client, .muted = muted};
    SDL_AudioSpec wanted = {
        .freq = SOUND_RATE,
        .format = AUDIO_F32SYS,
        .channels = 1,
        .samples = BUFFER_SAMPLES,
        .callback = fill,
        .userdata = self,
    };
    SDL_AudioSpec given;
    int saved = hush_begin();
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) {
        self->device =
            SDL_OpenAudioDevice(NULL, 0, &wanted, &given, SDL_AUDIO_ALLOW_SAMPLES_CHANGE);
    }
    hush_end(saved);
    if (self->device) {
        SDL_PauseAudioDevice(self->device, 0);
    }
}

void audio_close(audio *self)
{
    if (self->device) {
        SDL_CloseAudioDevice(self->device);
    }
}
