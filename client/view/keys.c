#include "client/view/keys.h"

#include "shared/utf8.h"

#define FIRST_NON_LATIN 0x370 /* Greek */

static const char LATIN[] = "qwertyuiopasdfghjklzxcvbnm";

/* What the same keys type on each script's usual layout. A dot stands for a key that adds nothing
 * to the rows above it. */
static const char *const LAYOUTS[] = {
    "йцукенгшщзфывапролдячсмить",                           /* Russian */
    "...........і..............",                           /* Ukrainian */
    ".ςερτυθιοπασδφγηξκλζχψωβνμ",                           /* Greek */
    "..קראטוןםפשדגכעיחלךזסבהנמצ",                           /* Hebrew */
    "ضصثقفغعهخحشسيبلاتنمئءؤرﻻىة",                           /* Arabic */
    "............ی......ظطز.ذدپ",                           /* Persian */
    "ճփբսմուկըթջվգեանիտհժդչյզլք",                           /* Armenian */
    "ქწერტყუიოპასდფგჰჯკლზხცვბნმ",                           /* Georgian */
    "ौैाीूबहगदजोे्िुपरकतॆंमनवलस",                                  /* Devanagari, InScript */
    "ๆไำพะัีรนยฟหกดเ้่าสผปแอิืท",                                 /* Thai */
    "ㅂㅈㄷㄱㅅㅛㅕㅑㅐㅔㅁㄴㅇㄹㅎㅗㅓㅏㅣㅋㅌㅊㅍㅠㅜㅡ", /* Korean */
};

/* Lower case for Latin, Greek and Cyrillic, and ASCII for other scripts' forms of its signs. */
static key_code fold(key_code key)
{
    if (key >= 0xff01 && key <= 0xff5e) { /* full width, from an input method */
        key -= 0xff01 - '!';
    }
    if ((key >= 'A' && key <= 'Z') || (key >= 0x391 && key <= 0x3a9) ||
        (key >= 0x410 && key <= 0x42f)) {
        return key + 0x20;
    }
    if (key >= 0x400 && key <= 0x40f) {
        return key + 0x50;
    }
    return key == 0x61f ? '?' : key == 0x3000 ? ' ' : key == 0x2212 ? '-' : key;
}

static key_code latin_on_usual_layout(key_code key)
{
    for (size_t i = 0; i < sizeof LAYOUTS / sizeof *LAYOUTS; i++) {
        const char *rest = LAYOUTS[i];
        for (const char *latin = LATIN; *latin; latin++) {
            uint32_t codepoint = 0;
            rest += utf8_decode(rest, UTF8_LONGEST, &codepoint);
            if (codepoint == key) {
                return (key_code)*latin;
            }
        }
    }
    return key;
}

key_code key_meaning(key_code typed, char position)
{
    key_code key = fold(typed);
    if (key < FIRST_NON_LATIN || key >= KEY_LEFT) {
        return key;
    }
    return position ? fold((key_code)position) : latin_on_usual_layout(key);
}
