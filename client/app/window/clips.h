/* The samples of each cue: the organiser's own file, or else the built-in sound. */
#ifndef CLIENT_APP_WINDOW_CLIPS_H
#define CLIENT_APP_WINDOW_CLIPS_H

#include "client/view/sound.h"
#include "shared/cli/report.h"

#define CLIP_MOST_SECONDS 30
#define CLIP_MOST_MIB     64 /* of a file */
#define CLIP_LEAST_RATE   1000
#define CLIP_MOST_RATE    384000

/* `folder` may be null. Start from zeros, and free the clips even if this fails. */
bool clips_load(sound_clip clips[CUE_KINDS], const char *folder, problem *why);
void clips_free(sound_clip clips[CUE_KINDS]);

#endif
