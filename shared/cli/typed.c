#include "shared/cli/typed.h"

#include <ctype.h>
#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

/* Unicode keeps each script's digits together and in order, from zero. */
static int32_t ascii_digit(int32_t codepoint, void *unused)
{
    (void)unused;
    int32_t digits = 0;
    while (utf8proc_category(codepoint - digits) == UTF8PROC_CATEGORY_ND) {
        digits++;
    }
    return digits ? '0' + (digits - 1) % 10 : codepoint;
}

char *typed_fold(const char *text)
{
    utf8proc_uint8_t *mapped = NULL;
    utf8proc_ssize_t length =
        utf8proc_map_custom((const utf8proc_uint8_t *)text, 0, &mapped,
                            UTF8PROC_NULLTERM | UTF8PROC_COMPOSE | UTF8PROC_COMPAT |
                                UTF8PROC_CASEFOLD | UTF8PROC_IGNORE | UTF8PROC_LUMP,
                            ascii_digit, NULL);
    if (length < 0) {
        return NULL;
    }
    while (length > 0 && isspace(mapped[length - 1])) {
        mapped[--length] = '\0';
    }
    char *folded = (char *)mapped;
    const char *first = folded;
    typed_skip_blanks(&first);
    return memmove(folded, first, strlen(first) + 1);
}

bool typed_number(const char *text, int64_t least, int64_t most, int64_t *number)
{
    char *folded = typed_fold(text);
    if (!folded) {
        return false;
    }
    char *end = NULL;
    errno = 0;
    *number = strtoll(folded, &end, 10);
    bool whole = !errno && end != folded && !*end;
    free(folded);
    return whole && *number >= least && *number <= most;
}

bool typed_take(const char **at, const char *word)
{
    bool comes = strncmp(*at, word, strlen(word)) == 0;
    *at += comes ? strlen(word) : 0;
    return comes;
}

void typed_skip_blanks(const char **at)
{
    *at += strspn(*at, " \t");
}
