#include "client/app/window/audio.h"

#include "client/app/window/hush.h"

#define BUFFER_SAMPLES 1024
#define RETRY_NS       (3 * RS_SECOND)

static void fill(void *user, Uint8 *bytes, int length)
{
    audio *self = user;
    int samples = length / (int)sizeof(float);
    /* One buffer is playing now, so this one ends two buffers from now. */
    rs_reading reading = {.size = sizeof reading};
    rs_client_read(self->client, rs_now() + 2 * sound_length_ns(samples), &reading);
    float gain = self->muted ? 0 : (float)self->volume / 100;
    sound_fill(&self->mixer, &reading, gain, (void *)bytes, samples);
}

/* The driver is started afresh too: its link to a sound server dies with that server. */
static void reopen(audio *self)
{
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
    audio_close(self);
    if (SDL_InitSubSystem(SDL_INIT_AUDIO) == 0) {
        self->device =
            SDL_OpenAudioDevice(NULL, 0, &wanted, &given, SDL_AUDIO_ALLOW_SAMPLES_CHANGE);
    }
    hush_end(saved);
    /* Under sdl2-compat, starting audio switches off the events that time a key press. */
    SDL_EventState(SDL_SYSWMEVENT, SDL_ENABLE);
    if (self->device) {
        /* The rest of a cue that was cut off would come at the wrong time. */
        SDL_zeroa(self->mixer.playing);
        SDL_PauseAudioDevice(self->device, 0);
    }
}

void audio_tend(audio *self, int64_t now_ns)
{
    bool playing = self->device && SDL_GetAudioDeviceStatus(self->device) == SDL_AUDIO_PLAYING;
    if (!playing && now_ns >= self->retry_ns) {
        reopen(self);
        self->retry_ns = now_ns + RETRY_NS;
    }
}

void audio_close(audio *self)
{
    if (self->device) {
        SDL_CloseAudioDevice(self->device);
        self->device = 0;
    }
    if (SDL_WasInit(SDL_INIT_AUDIO)) {
        SDL_QuitSubSystem(SDL_INIT_AUDIO);
    }
}
