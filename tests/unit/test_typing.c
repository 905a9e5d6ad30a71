/* From bytes to keys, from keys to their meanings, and the line editor. */
#include "client/app/terminal_keys.h"
#include "client/view/editor.h"
#include "shared/cli/text.h"
#include "shared/utf8.h"
#include "tests/support/test.h"

#include <string.h>

TestSuite(typing, .timeout = TEST_TIMEOUT);

#define HEARD_SIZE 4096

static void expect_meanings(const char *typed, const char *wanted)
{
    char meant[32] = "";
    for (size_t i = 0; *typed; i++) {
        key_code key = 0;
        typed += utf8_decode(typed, UTF8_LONGEST, &key);
        key_code meaning = key_meaning(key, 0);
        meant[i] = (char)(meaning < 0x80 ? meaning : '#');
    }
    cr_expect_str_eq(meant, wanted);
}

Test(typing, letters_work_on_other_scripts_layouts)
{
    expect_meanings("зыткЗЫіІ", "psnrpsss");
    expect_meanings("πσνρΠΣ", "psnrps");
    expect_meanings("פדמר", "psnr");
    expect_meanings("حسىق؟", "psnr?");
    expect_meanings("թվլս", "psnr");
    expect_meanings("პსნრ", "psnr");
    expect_meanings("जेली", "psnr");
    expect_meanings("ยหืพ", "psnr");
    expect_meanings("ㅔㄴㅜㄱ", "psnr");
    expect_meanings("ＰＳ＋？　", "ps+? ");
    expect_meanings("?+-<>éöč決", "?+-<>####");
}

Test(typing, a_keys_position_counts_only_for_another_script)
{
    cr_expect_eq(key_meaning(0x43f, 'p'), 'p', "a phonetic Cyrillic layout");
    cr_expect_eq(key_meaning('a', 'q'), 'a', "French");
    cr_expect_eq(key_meaning('?', 'm'), '?', "French");
    cr_expect_eq(key_meaning('+', '-'), '+', "Swedish");
    cr_expect_eq(key_meaning(0xdf, '-'), 0xdf, "German");
}

static void press(editor *line, key_code key)
{
    editor_press(line, key, text_character_length);
}

Test(typing, the_editor_moves_and_deletes_by_whole_characters)
{
    static const char *const CHARACTERS[] = {
        "e\u0301", "🇫🇷", "👩‍👩‍👧", "👍🏽", "कि", "น้ำ", "決"};
    for (size_t i = 0; i < COUNT(CHARACTERS); i++) {
        editor line = {0};
        for (int copies = 0; copies < 4; copies++) {
            editor_insert(&line, CHARACTERS[i]);
        }
        press(&line, KEY_BACKSPACE);
        press(&line, KEY_LEFT);
        press(&line, KEY_DELETE);
        press(&line, KEY_HOME);
        press(&line, KEY_RIGHT);
        editor_insert(&line, "-");
        char wanted[64] = "";
        text_append(wanted, sizeof wanted, "%s-%s", CHARACTERS[i], CHARACTERS[i]);
        cr_expect_str_eq(line.text, wanted);
    }
}

Test(typing, the_cursor_stops_at_both_ends)
{
    editor line = {0};
    editor_insert(&line, "ab");
    press(&line, KEY_RIGHT);
    press(&line, KEY_DELETE);
    press(&line, KEY_HOME);
    press(&line, KEY_LEFT);
    press(&line, KEY_BACKSPACE);
    editor_insert(&line, "<");
    press(&line, KEY_END);
    editor_insert(&line, ">");
    cr_expect_str_eq(line.text, "<ab>");
}

Test(typing, a_paste_becomes_one_line_or_is_refused_whole)
{
    editor line = {0};
    cr_expect(editor_insert(&line, "one\r\ntwo\tthree\n"));
    cr_expect_str_eq(line.text, "one two three");
    char most[RS_TEXT_SIZE] = "";
    memset(most, 'x', sizeof most - strlen(line.text));
    cr_expect_not(editor_insert(&line, most));
    cr_expect_not(editor_insert(&line, "Caf\xe9"));
    cr_expect_str_eq(line.text, "one two three");
    cr_expect(editor_insert(&line, most + 1));
}

Test(typing, an_input_methods_text_is_shown_at_the_cursor_until_it_is_committed)
{
    editor line = {0};
    editor_line shown;
    editor_insert(&line, "\x1b!");
    press(&line, KEY_LEFT);
    editor_compose(&line, "けっ");
    editor_show(&line, &shown);
    cr_expect_str_eq(shown.text, "\\x1bけっ!");
    cr_expect(shown.composing == strlen("\\x1b") && shown.cursor == strlen("\\x1bけっ"));
    editor_insert(&line, "決");
    editor_show(&line, &shown);
    cr_expect_str_eq(shown.text, "\\x1b決!");
}

static void note_key(void *heard, key_code key, const char *text)
{
    if (text) {
        text_append(heard, HEARD_SIZE, "%s", text);
    } else {
        text_append(heard, HEARD_SIZE, "<%x>", key);
    }
}

static void note_paste(void *heard, const char *text)
{
    text_append(heard, HEARD_SIZE, "(%s)", text);
}

static void expect_read(const char *bytes, const char *wanted)
{
    for (size_t split = 0; split < strlen(bytes); split++) {
        char heard[HEARD_SIZE] = "";
        key_reader reader = {.press = note_key, .paste = note_paste, .user = heard};
        key_reader_feed(&reader, bytes, split);
        key_reader_feed(&reader, bytes + split, strlen(bytes + split));
        key_reader_flush(&reader);
        cr_assert_str_eq(heard, wanted, "split at %zu: %s", split, heard);
    }
}

Test(typing, a_terminals_bytes_give_the_same_keys_however_they_are_split)
{
    expect_read("aз決\n\x7f", "aз決<d><8>");
    expect_read("\x1b[D\x1bOC\x1b[H\x1b[4~\x1b[3~", "<110000><110001><110003><110004><110005>");
    expect_read("\x1b[B\x1bOP\x1b[1;5C\x1b[[Ex", "x");
    expect_read("\x1b\x1bp\x1b", "<1b><1b>p<1b>");
    expect_read("\xff\xe6\xb1p", "p");
    expect_read("\x1b[200~n\x1b[20\nxy\x1b[201~p", "(n\x1b[20\nxy)p");
}

Test(typing, a_paste_of_any_length_is_never_keys)
{
    char heard[HEARD_SIZE] = "";
    key_reader reader = {.press = note_key, .paste = note_paste, .user = heard};
    key_reader_feed(&reader, "\x1b[200~", 6);
    for (int i = 0; i < 100000; i++) {
        key_reader_feed(&reader, "n", 1);
        key_reader_flush(&reader);
    }
    key_reader_feed(&reader, "\x1b[201~p", 7);
    cr_expect_eq(heard[0], '(');
    cr_expect_str_eq(strchr(heard, ')'), ")p");
    cr_expect_gt(strlen(heard), RS_TEXT_SIZE + 3, "what is left must still be too long to send");
}
