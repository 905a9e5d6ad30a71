/* Draws a whole frame. It touches nothing but the canvas. */
#ifndef CLIENT_APP_WINDOW_SCENE_H
#define CLIENT_APP_WINDOW_SCENE_H

#include "client/app/history.h"
#include "client/app/window/paint.h"
#include "client/view/controls.h"

void scene_draw(SDL_Surface *canvas, fonts *type, const view *shown, const controls *keys,
                const history *samples);

#endif
