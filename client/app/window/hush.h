/* Silences stderr while SDL tries its drivers. ALSA, JACK and Wayland each print there when they
 * find nothing, and they share no way to be told not to. */
#ifndef CLIENT_APP_WINDOW_HUSH_H
#define CLIENT_APP_WINDOW_HUSH_H

/* Returns what hush_end needs. */
int hush_begin(void);
void hush_end(int saved);

#endif
