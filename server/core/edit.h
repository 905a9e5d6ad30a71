/* What an edit of a match does to where it stands. */
#ifndef SERVER_CORE_EDIT_H
#define SERVER_CORE_EDIT_H

#include "server/core/outlook.h"

/* A match as the game has described it. */
typedef struct {
    schedule schedule;
    int64_t start_ns;
    char source[RS_TITLE_SIZE];
} description;

/* Carries an outlook, at its own time, from one description over to the next. What the operator has
 * set stands, unless the edit changes that very thing. False if the outlook's phase is gone. */
bool edit_outlook(outlook *self, const description *from, const description *to);

#endif
