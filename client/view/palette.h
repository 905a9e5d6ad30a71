/* The colours of every screen, and the rule that keeps them readable. Pure. */
#ifndef CLIENT_VIEW_PALETTE_H
#define CLIENT_VIEW_PALETTE_H

#include <stdint.h>

typedef enum {
    TONE_IDLE, /* no clock is running: syncing, waiting or finished */
    TONE_RUNNING,
    TONE_WARNING, /* past the phase's first warning */
    TONE_URGENT,  /* the last seconds */
    TONE_PAUSED,
    TONE_OVER, /* held at zero, or in overtime */
    TONE_KINDS
} view_tone;

/* Each is 0xRRGGBB. Every ink has a contrast of 4.5:1 or more with both grounds. */
typedef struct {
    uint32_t ground, panel; /* behind everything, and behind a card */
    uint32_t text, quiet;
    uint32_t digits, accent;
    uint32_t alert;
} view_palette;

/* `colour` is the phase's RS_COLOUR, or 0. It is the ground while the phase simply runs. The other
 * tones keep their own grounds, so that no colour can hide a warning, and take it as the accent. */
view_palette palette_for(view_tone tone, uint32_t colour);

#endif
