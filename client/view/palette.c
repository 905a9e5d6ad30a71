#include "client/view/palette.h"

#define BLACK 0x000000U
#define WHITE 0xffffffU

#define READABLE  4.5 /* WCAG's contrast ratio for text of any size */
#define MIX_STEPS 16U

/* The tones differ in brightness as well as in hue, and none sets red against green. */
static const view_palette PALETTES[TONE_KINDS] = {
    [TONE_IDLE] = {0x0b0f17, 0x182030, 0xf3f6fb, 0x8e9ab0, 0x8e9ab0, 0x5aaeff, 0xffc247},
    [TONE_RUNNING] = {0x0b0f17, 0x182030, 0xf3f6fb, 0x8e9ab0, 0xffffff, 0x5aaeff, 0xffc247},
    [TONE_WARNING] = {0x15110a, 0x2b2312, 0xfbf6ec, 0xb0a184, 0xffc247, 0xffc247, 0xffffff},
    [TONE_URGENT] = {0xffc247, 0xeeab28, 0x1a1303, 0x58400e, 0x1a1303, 0x1a1303, 0x1a1303},
    [TONE_PAUSED] = {0x0d2242, 0x18345e, 0xf3f6fb, 0x9db4d6, 0x9cccff, 0x9cccff, 0xffc247},
    [TONE_OVER] = {0x7a1230, 0x5c0c23, 0xffffff, 0xf0b4c3, 0xffffff, 0xffffff, 0xffd98a},
};

/* sRGB's curve. Its power of 2.4 is a square times that square's fifth root, which Newton's method
 * finds in less code than pow() would bring to a page. */
static double light_of(uint32_t channel)
{
    double level = (channel & 0xff) / 255.0;
    if (level <= 0.04045) {
        return level / 12.92;
    }
    double base = (level + 0.055) / 1.055;
    double square = base * base;
    double root = 1;
    for (int i = 0; i < 10; i++) {
        root = (4 * root + square / (root * root * root * root)) / 5;
    }
    return square * root;
}

/* Relative luminance, and the room's light that WCAG adds to it. */
static double brightness(uint32_t colour)
{
    return 0.2126 * light_of(colour >> 16) + 0.7152 * light_of(colour >> 8) +
           0.0722 * light_of(colour) + 0.05;
}

static double contrast(uint32_t one, uint32_t other)
{
    double ratio = brightness(one) / brightness(other);
    return ratio >= 1 ? ratio : 1 / ratio;
}

static uint32_t mix(uint32_t from, uint32_t to, uint32_t steps)
{
    uint32_t mixed = 0;
    for (int shift = 0; shift < 24; shift += 8) {
        uint32_t sum = (from >> shift & 0xff) * (MIX_STEPS - steps) + (to >> shift & 0xff) * steps;
        mixed |= sum / MIX_STEPS << shift;
    }
    return mixed;
}

/* One of the two always reaches the square root of 21, which is 4.58. */
static uint32_t ink_on(uint32_t ground)
{
    return contrast(ground, BLACK) > contrast(ground, WHITE) ? BLACK : WHITE;
}

/* The wanted colour, moved towards black or white no further than it must be. */
static uint32_t readable(uint32_t wanted, const view_palette *on)
{
    uint32_t ink = ink_on(on->ground);
    for (uint32_t steps = 0; steps < MIX_STEPS; steps++) {
        uint32_t tried = mix(wanted, ink, steps);
        if (contrast(tried, on->ground) >= READABLE && contrast(tried, on->panel) >= READABLE) {
            return tried;
        }
    }
    return ink;
}

static view_palette palette_on(uint32_t ground)
{
    uint32_t ink = ink_on(ground);
    /* A card leans towards the ink only where there is contrast to spare. */
    uint32_t panel =
        contrast(ground, ink) >= 2 * READABLE ? mix(ground, ink, 2) : mix(ground, ink ^ WHITE, 4);
    view_palette colours = {ground, panel, .text = ink, .digits = ink, .accent = ink};
    colours.quiet = readable(mix(ink, ground, 5), &colours);
    colours.alert = readable(PALETTES[TONE_RUNNING].alert, &colours);
    return colours;
}

view_palette palette_for(view_tone tone, uint32_t colour)
{
    view_palette colours = PALETTES[tone];
    if (colour != 0 && tone == TONE_RUNNING) {
        colours = palette_on(colour & WHITE);
    } else if (colour != 0) {
        colours.accent = readable(colour & WHITE, &colours);
    }
    return colours;
}
