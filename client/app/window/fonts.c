#include "client/app/window/fonts.h"

#include <SDL_ttf.h>
#include <fontconfig/fontconfig.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define RULER_SIZE 256

/* A change of size empties a font's cache, so measuring has a copy of its own. */
typedef struct {
    const FcPattern *pattern;
    FcCharSet *characters; /* null if the face cannot be used */
    TTF_Font *ruler;
    TTF_Font *pen;
    int pen_size;
} face;

typedef struct {
    FcFontSet *sorted;
    face *faces; /* best first; each is opened when it is first needed */
    face *first; /* draws the box for a character that no font has */
} family;

struct fonts {
    FcConfig *config;
    family families[WEIGHT_KINDS];
};

/* A character with its accents, or several of them that share a face. */
typedef struct {
    size_t length;
    int32_t base;
    face *drawn_by;
} cluster;

static bool face_open(face *self)
{
    FcChar8 *path = NULL;
    int index = 0;
    if (self->characters && !self->pen) {
        FcPatternGetString(self->pattern, FC_FILE, 0, &path);
        FcPatternGetInteger(self->pattern, FC_INDEX, 0, &index);
        self->ruler = path ? TTF_OpenFontIndex((const char *)path, RULER_SIZE, index) : NULL;
        self->pen = self->ruler ? TTF_OpenFontIndex((const char *)path, RULER_SIZE, index) : NULL;
        if (self->pen) {
            TTF_SetFontHinting(self->ruler, TTF_HINTING_NONE);
        } else {
            self->characters = NULL;
        }
    }
    return self->pen != NULL;
}

static bool family_open(family *self, FcConfig *config, const char *name)
{
    FcPattern *wanted = FcNameParse((const FcChar8 *)name);
    FcResult result = FcResultMatch;
    if (wanted && FcConfigSubstitute(config, wanted, FcMatchPattern)) {
        FcDefaultSubstitute(wanted);
        self->sorted = FcFontSort(config, wanted, FcTrue, NULL, &result);
    }
    FcPatternDestroy(wanted);
    self->faces = self->sorted ? calloc((size_t)self->sorted->nfont + 1, sizeof(face)) : NULL;
    for (int i = 0; self->faces && i < self->sorted->nfont; i++) {
        face *candidate = &self->faces[i];
        FcBool outline = FcFalse;
        candidate->pattern = self->sorted->fonts[i];
        FcPatternGetBool(candidate->pattern, FC_OUTLINE, 0, &outline);
        if (outline) {
            FcPatternGetCharSet(candidate->pattern, FC_CHARSET, 0, &candidate->characters);
        }
        if (!self->first && face_open(candidate)) {
            self->first = candidate;
        }
    }
    return self->first != NULL;
}

fonts *fonts_open(problem *why)
{
    fonts *self = calloc(1, sizeof *self);
    if (!self || TTF_Init() != 0) {
        free(self);
        problem_set(why, "cannot start SDL_ttf: %s", TTF_GetError());
        return NULL;
    }
    self->config = FcInitLoadConfigAndFonts();
    if (!self->config ||
        !family_open(&self->families[WEIGHT_REGULAR], self->config, "Inter,sans-serif:regular") ||
        !family_open(&self->families[WEIGHT_BOLD], self->config, "Inter,sans-serif:semibold")) {
        fonts_close(self);
        problem_set(why, "no font is installed; install fonts-inter");
        return NULL;
    }
    return self;
}

void fonts_close(fonts *self)
{
    if (!self) {
        return;
    }
    for (family *each = self->families; each < self->families + WEIGHT_KINDS; each++) {
        for (face *opened = each->faces; opened && opened->pattern; opened++) {
            TTF_CloseFont(opened->ruler);
            TTF_CloseFont(opened->pen);
        }
        free(each->faces);
        if (each->sorted) {
            FcFontSetDestroy(each->sorted);
        }
    }
    if (self->config) {
        FcConfigDestroy(self->config);
    }
    TTF_Quit();
    free(self);
}

static size_t decode(const char *text, int32_t *codepoint)
{
    utf8proc_ssize_t length = utf8proc_iterate((const uint8_t *)text, -1, codepoint);
    *codepoint = length > 0 ? *codepoint : 0xfffd;
    return length > 0 ? (size_t)length : 1;
}

static bool face_has(face *self, const char *text, size_t length)
{
    for (size_t at = 0; at < length;) {
        int32_t codepoint = 0;
        at += decode(text + at, &codepoint);
        if (!self->characters || !FcCharSetHasChar(self->characters, (FcChar32)codepoint)) {
            return false;
        }
    }
    return face_open(self);
}

static face *find_face(const family *self, const char *text, size_t length)
{
    for (face *candidate = self->faces; candidate->pattern; candidate++) {
        if (face_has(candidate, text, length)) {
            return candidate;
        }
    }
    return NULL;
}

static cluster next_cluster(const family *self, const char *text)
{
    cluster found = {0};
    size_t base_length = decode(text, &found.base);
    int32_t previous = found.base;
    int32_t state = 0;
    for (found.length = base_length; text[found.length];) {
        int32_t codepoint = 0;
        size_t length = decode(text + found.length, &codepoint);
        if (utf8proc_grapheme_break_stateful(previous, codepoint, &state)) {
            break;
        }
        found.length += length;
        previous = codepoint;
    }
    found.drawn_by = find_face(self, text, found.length);
    found.drawn_by = found.drawn_by ? found.drawn_by : find_face(self, text, base_length);
    found.drawn_by = found.drawn_by ? found.drawn_by : self->first;
    return found;
}

static cluster next_run(const family *self, const char *text)
{
    cluster run = next_cluster(self, text);
    while (text[run.length]) {
        cluster next = next_cluster(self, text + run.length);
        if (next.drawn_by != run.drawn_by) {
            break;
        }
        run.length += next.length;
    }
    return run;
}

size_t fonts_fit(fonts *self, font_weight weight, const char *text, double ems)
{
    size_t length = 0;
    while (text[length]) {
        cluster next = next_cluster(&self->families[weight], text + length);
        int advance = 0;
        TTF_GlyphMetrics32(next.drawn_by->ruler, (Uint32)next.base, NULL, NULL, NULL, NULL,
                           &advance);
        ems -= (double)advance / RULER_SIZE;
        if (ems < 0) {
            break;
        }
        length += next.length;
    }
    return length;
}

typedef struct {
    SDL_Surface *canvas; /* null to measure only */
    double x, baseline;
    int size;
    rgb colour;
} stroke;

/* Returns the run's width in pixels. */
static int draw_run(face *self, const char *run, const stroke *how, double x)
{
    if (self->pen_size != how->size) {
        self->pen_size = how->size;
        TTF_SetFontSize(self->pen, how->size);
        /* Small letters crowd or gape when each is put on a whole pixel. */
        TTF_SetFontHinting(self->pen,
                           how->size < 40 ? TTF_HINTING_LIGHT_SUBPIXEL : TTF_HINTING_NONE);
    }
    SDL_Color colour = {(Uint8)(how->colour >> 16), (Uint8)(how->colour >> 8), (Uint8)how->colour,
                        SDL_ALPHA_OPAQUE};
    SDL_Surface *letters = TTF_RenderUTF8_Blended(self->pen, run, colour);
    if (!letters) {
        return 0;
    }
    int width = letters->w;
    SDL_Rect at = {(int)lround(x), (int)lround(how->baseline) - TTF_FontAscent(self->pen), 0, 0};
    SDL_BlitSurface(letters, NULL, how->canvas, &at);
    SDL_FreeSurface(letters);
    return width;
}

/* Goes through the text one face at a time, and returns where it ends. It is composed first,
 * since fonts draw é better than e and an accent, and Hangul better than its parts. */
static double trace(const family *self, const char *text, const stroke *how)
{
    double x = how->x;
    char *composed = (char *)utf8proc_NFC((const uint8_t *)text);
    for (char *rest = composed; rest && *rest;) {
        cluster run = next_run(self, rest);
        char after = rest[run.length];
        rest[run.length] = '\0';
        int width = 0;
        if (how->canvas) {
            width = draw_run(run.drawn_by, rest, how, x);
        } else {
            TTF_SizeUTF8(run.drawn_by->ruler, rest, &width, NULL);
        }
        x += width;
        rest += run.length;
        *rest = after;
    }
    free(composed);
    return x;
}

double fonts_width(fonts *self, font_weight weight, const char *text)
{
    return trace(&self->families[weight], text, &(stroke){0}) / RULER_SIZE;
}

void fonts_draw(fonts *self, font_weight weight, const char *text, SDL_Surface *canvas, double x,
                double baseline, int size, rgb colour)
{
    if (size > 0) {
        trace(&self->families[weight], text, &(stroke){canvas, x, baseline, size, colour});
    }
}
