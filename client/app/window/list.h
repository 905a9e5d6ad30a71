/* The card that lists the players: who has joined or is ready, or the buzzer's ranking. */
#ifndef CLIENT_APP_WINDOW_LIST_H
#define CLIENT_APP_WINDOW_LIST_H

#include "client/app/window/paint.h"

void list_draw(const painter *pen, box card, const view *shown);

#endif
