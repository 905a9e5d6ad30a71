/* SDL's key events as the keys of controls.h, with the time at which each was pressed. */
#ifndef CLIENT_APP_WINDOW_KEYBOARD_H
#define CLIENT_APP_WINDOW_KEYBOARD_H

#include <SDL.h>

/* Asks for the events that keyboard_stamp needs. */
void keyboard_open(void);

/* NUL if it is no key of ours. */
char keyboard_key(const SDL_Keysym *pressed);

/* SDL stamps a key when it is fetched, which may be a whole frame late. The window system's own
 * event comes just before SDL's, and knows better. Returns the local time of that press, or 0. */
int64_t keyboard_stamp(const SDL_SysWMEvent *event);

#endif
