/* The window's pictures, drawn in memory. */
#include "client/app/window/scene.h"
#include "shared/cli/text.h"
#include "tests/support/test.h"

#include <string.h>

static fonts *type;

static void open_fonts(void)
{
    problem why;
    type = fonts_open(&why);
    cr_assert(type, "%s", why.text);
}

static void close_fonts(void)
{
    fonts_close(type);
}

TestSuite(scene, .timeout = TEST_TIMEOUT, .init = open_fonts, .fini = close_fonts);

typedef struct {
    const char *message;
    const char *digits;
} content;

static SDL_Surface *draw(content what)
{
    rs_reading reading = {.status = RS_STATUS_SYNCED,
                          .state = RS_STATE_RUNNING,
                          .remaining_ns = RS_MINUTE,
                          .length_ns = 20 * RS_MINUTE};
    board known = {.name = ""};
    text_append(reading.display, sizeof reading.display, "%s", what.digits ? what.digits : "1:00");
    text_append(known.message, sizeof known.message, "%s", what.message ? what.message : "");
    view shown;
    view_make(&shown, &reading, &known);
    SDL_Surface *canvas = canvas_create(400, 240);
    scene_draw(canvas, type, &shown, &(controls){0}, &(history){0});
    return canvas;
}

/* The box around the pixels in which two frames differ. */
static SDL_Rect difference(content one, content other)
{
    SDL_Surface *first = draw(one);
    SDL_Surface *second = draw(other);
    SDL_Rect around = {0};
    for (int i = 0; i < first->w * first->h; i++) {
        if ((((rgb *)first->pixels)[i] ^ ((rgb *)second->pixels)[i]) & 0xffffff) {
            SDL_UnionRect(&around, &(SDL_Rect){i % first->w, i / first->w, 1, 1}, &around);
        }
    }
    SDL_FreeSurface(first);
    SDL_FreeSurface(second);
    return around;
}

static bool look_alike(const char *one, const char *other)
{
    return difference((content){.message = one}, (content){.message = other}).w == 0;
}

Test(scene, a_digit_changes_without_moving_the_others)
{
    SDL_Rect last = difference((content){.digits = "10:01"}, (content){.digits = "10:00"});
    cr_expect(last.x > 280 && last.h > 80, "x %d, height %d", last.x, last.h);
    SDL_Rect first = difference((content){.digits = "11:11"}, (content){.digits = "41:11"});
    cr_expect(first.w > 0 && first.x + first.w < 120);
}

/* Characters that no font supplied would all be the same box. */
Test(scene, each_script_has_glyphs_of_its_own)
{
    cr_expect_not(look_alike("決勝", "勝決"));
    cr_expect_not(look_alike("결승전", "전승결"));
    cr_expect_not(look_alike("Финал", "ланиФ"));
    cr_expect_not(look_alike("é+ű", "e+u"));
}

Test(scene, decomposed_text_looks_like_composed)
{
    cr_expect(look_alike("é+ű", "e\u0301+u\u030b"));
    cr_expect(look_alike("결", "\u1100\u1167\u11af"));
}

Test(scene, controls_are_drawn_as_their_escapes)
{
    cr_expect(look_alike("%s\n\x1b[2J", "%s\\n\\x1b[2J"));
}

Test(scene, a_cut_keeps_each_character_with_its_accents)
{
    const char *text = "e\u0301決\u1100\u1167\u11af";
    bool cut_at[16] = {0};
    for (int tenths = 0; tenths < 40; tenths++) {
        cut_at[fonts_fit(type, WEIGHT_BOLD, text, tenths / 10.0)] = true;
    }
    for (size_t i = 0; i < COUNT(cut_at); i++) {
        cr_expect_eq(cut_at[i], i == 0 || i == 3 || i == 6 || i == 15, "byte %zu", i);
    }
}

Test(scene, the_longest_message_is_shown_to_its_end)
{
    const char *const FILLERS[] = {"word ", "W", "決"};
    for (size_t i = 0; i < COUNT(FILLERS); i++) {
        char one[RS_TEXT_SIZE] = "";
        char other[RS_TEXT_SIZE];
        while (strlen(one) < RS_TEXT_SIZE - 2) {
            text_append(one, sizeof one, "%s", FILLERS[i]);
        }
        snprintf(other, sizeof other, "%.510s7", one);
        text_append(one, sizeof one, "0");
        cr_expect_not(look_alike(one, other), "%s", FILLERS[i]);
    }
}

Test(scene, every_part_survives_any_size)
{
    const SDL_Point SIZES[] = {{1, 1}, {100, 100}, {2000, 20}, {20, 900}};
    board known = {.name = "Ada", .message = "決勝", .ranking.list.count = RS_MAX_LISTED};
    history samples = {0};
    history_add(&samples, &(rs_sample){.number = 1});
    history_add(&samples, &(rs_sample){.number = 2, .t2 = RS_HOUR, .t3 = RS_HOUR, .t4 = 1});
    view shown;
    view_make(&shown, &(rs_reading){.status = RS_STATUS_SYNCED, .display = "10000:00:00"}, &known);
    for (size_t i = 0; i < COUNT(SIZES); i++) {
        for (dialog_kind dialog = DIALOG_NONE; dialog <= DIALOG_MESSAGE; dialog++) {
            controls keys = {.is_operator = true, .dialog = dialog, .diagnostics = dialog % 2};
            SDL_Surface *canvas = canvas_create(SIZES[i].x, SIZES[i].y);
            scene_draw(canvas, type, &shown, &keys, &samples);
            cr_expect_neq(*(rgb *)canvas->pixels, 0);
            SDL_FreeSurface(canvas);
        }
    }
}
