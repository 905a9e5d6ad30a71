#include "client/app/window/keyboard.h"

#include "client/view/controls.h"
#include "shared/os/clock.h"

#include <SDL_syswm.h>

#define OLDEST_PRESS_MS 250

void keyboard_open(void)
{
    SDL_EventState(SDL_SYSWMEVENT, SDL_ENABLE);
    /* Until a message is typed, an input method must not swallow keys. */
    SDL_StopTextInput();
}

char keyboard_key(const SDL_Keysym *pressed)
{
    if (pressed->mod & (KMOD_CTRL | KMOD_ALT | KMOD_GUI)) {
        return '\0';
    }
    switch (pressed->sym) {
    case SDLK_SLASH:
    case SDLK_F1:
        return '?';
    case SDLK_LESS:
        return pressed->mod & KMOD_SHIFT ? '>' : '<';
    case SDLK_F11:
        return 'f';
    case SDLK_KP_PLUS:
        return '+';
    case SDLK_KP_MINUS:
        return '-';
    case SDLK_KP_ENTER:
        return KEY_ENTER;
    default:
        break;
    }
    if (pressed->sym > 0 && pressed->sym < 0x7f) {
        return (char)pressed->sym;
    }
    /* A layout without Latin letters goes by where they are on a US keyboard. */
    bool letter = pressed->scancode >= SDL_SCANCODE_A && pressed->scancode <= SDL_SCANCODE_Z;
    return (char)(letter ? 'a' + (pressed->scancode - SDL_SCANCODE_A) : '\0');
}

int64_t keyboard_stamp(const SDL_SysWMEvent *event)
{
#ifdef SDL_VIDEO_DRIVER_X11
    if (event->msg->subsystem == SDL_SYSWM_X11 && event->msg->msg.x11.event.type == KeyPress) {
        /* X counts whole milliseconds of CLOCK_MONOTONIC, in 32 bits. A display on another machine
         * has another clock, which shows as an absurd age. */
        int64_t now_ns = rs_now();
        int64_t steady_ns = clock_read(CLOCK_MONOTONIC);
        uint32_t age_ms =
            (uint32_t)(steady_ns / RS_MILLISECOND) - (uint32_t)event->msg->msg.x11.event.xkey.time;
        if (age_ms > 0 && age_ms <= OLDEST_PRESS_MS) {
            return now_ns - steady_ns % RS_MILLISECOND - (age_ms - 1) * RS_MILLISECOND;
        }
    }
#endif
    (void)event;
    return 0;
}
