/* The rooms' names, as a peer may learn them. */
#ifndef SERVER_CORE_DIRECTORY_H
#define SERVER_CORE_DIRECTORY_H

#include "server/core/rooms.h"

/* The page that follows the room named `after`. `only`, unless it is null, hides all the others. */
void directory_page(const rooms *all, const room *only, const char *after, player_list *page);

/* Says that there is no such room, and which there are. */
void directory_explain(const rooms *all, const char *wanted, char reason[RS_TEXT_SIZE]);

#endif
