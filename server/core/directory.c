#include "server/core/directory.h"

#include "shared/utf8.h"

void directory_page(const rooms *all, const room *only, const char *after, player_list *page)
{
    const room *next = only ? only : rooms_next(all, NULL);
    if (after[0]) {
        const room *last = only ? NULL : rooms_find(all, after);
        next = last ? rooms_next(all, last) : NULL;
    }
    for (; next && page->count < RS_MAX_LISTED; next = only ? NULL : rooms_next(all, next)) {
        utf8_append(page->players[page->count++].name, RS_NAME_SIZE, room_name(next));
    }
    page->cursor = next != NULL;
}

void directory_explain(const rooms *all, const char *wanted, char reason[RS_TEXT_SIZE])
{
    utf8_append(reason, RS_TEXT_SIZE, "no room named '");
    utf8_append(reason, RS_TEXT_SIZE, wanted);
    const char *separator = "'; the rooms are: ";
    bool fits = true;
    for (const room *one = NULL; fits && (one = rooms_next(all, one)); separator = ", ") {
        utf8_append(reason, RS_TEXT_SIZE, separator);
        fits = strlen(reason) + strlen(room_name(one)) + sizeof ", and more" <= RS_TEXT_SIZE;
        utf8_append(reason, RS_TEXT_SIZE, fits ? room_name(one) : "and more");
    }
    utf8_append(reason, RS_TEXT_SIZE, rooms_count(all) ? "" : "'; the server has none");
}
