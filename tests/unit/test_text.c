#include "shared/cli/text.h"
#include "tests/support/test.h"

#include <string.h>

TestSuite(text, .timeout = TEST_TIMEOUT);

static void expect_escaped(const char *text, size_t size, const char *wanted)
{
    char out[64];
    cr_expect_str_eq(text_escape(out, size, text), wanted);
}

Test(text, only_valid_utf8_passes)
{
    cr_expect(text_is_utf8(""));
    cr_expect(text_is_utf8("決勝 결승전 Финал é+ű \U0001f3c1"));
    cr_expect_not(text_is_utf8("Caf\xe9"));
    cr_expect_not(text_is_utf8("\xe6\xb1"), "cut short");
    cr_expect_not(text_is_utf8("\xc0\xaf"), "overlong");
    cr_expect_not(text_is_utf8("\xed\xa0\x80"), "a surrogate");
    cr_expect_not(text_is_utf8("\xf4\x90\x80\x80"), "past the last code point");
}

Test(text, ordinary_text_is_not_escaped)
{
    expect_escaped("決勝 Финал é+ű \"%s\"", 64, "決勝 Финал é+ű \"%s\"");
}

Test(text, what_would_steer_a_terminal_is_escaped)
{
    static const char RIGHT_TO_LEFT[] = {'\xe2', '\x80', '\xae', '\0'};
    expect_escaped("a\nb\r\t\x7f", 64, "a\\nb\\x0d\\x09\\x7f");
    expect_escaped("\x1b[2J", 64, "\\x1b[2J");
    expect_escaped("\xc2\x9b\u2028", 64, "\\u009b\\u2028");
    expect_escaped(RIGHT_TO_LEFT, 64, "\\u202e");
    expect_escaped("\x9b\xe6\xb1", 64, "\\x9b\\xe6\\xb1");
}

Test(text, a_cut_splits_no_character_and_no_escape)
{
    expect_escaped("決勝", 7, "決勝");
    expect_escaped("決勝", 6, "決");
    expect_escaped("a\x1b", 5, "a");
    expect_escaped("a", 1, "");
}

Test(text, any_bytes_escape_whole_to_valid_text)
{
    rng random = {1};
    for (int run = 0; run < 2000; run++) {
        char bytes[12] = "";
        for (size_t i = 0; i < sizeof bytes - 2; i++) {
            bytes[i] = (char)rng_between(&random, 1, 255);
        }
        bytes[sizeof bytes - 2] = '$';
        char once[TEXT_ESCAPED_SIZE(sizeof bytes)];
        char twice[TEXT_ESCAPED_SIZE(sizeof once)];
        text_escape(once, sizeof once, bytes);
        cr_assert(text_is_utf8(once) && once[strlen(once) - 1] == '$');
        cr_assert_str_eq(text_escape(twice, sizeof twice, once), once);
    }
}

Test(text, columns_allow_for_wide_and_combining_characters)
{
    cr_expect_eq(text_columns("Финал"), 5);
    cr_expect_eq(text_columns("決勝!"), 5);
    cr_expect_eq(text_columns("e\u0301"), 1);
}

Test(text, appending_cuts_between_characters)
{
    static const char *const WANTED[] = {"a",    "a",    "aé",   "aé",   "aé",
                                         "aé決", "aé決", "aé決", "aé決", "aé決\U0001f3c1"};
    for (size_t i = 0; i < COUNT(WANTED); i++) {
        char out[16] = "a";
        text_append(out, i + 2, "é%s", "決\U0001f3c1");
        cr_expect_str_eq(out, WANTED[i]);
    }
}
