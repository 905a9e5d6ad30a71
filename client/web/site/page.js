// What the pages have in common.

import { find, painter, write } from "./draw.js";
import { Timer } from "./roundsync.js";

export const query = new URLSearchParams(location.search);

// It is there for a browser that cannot run this file.
find("#trouble").hidden = true;

// A page that is kept for the Back button is frozen, and would hold its seat in silence.
addEventListener("pagehide", Timer.hangUpAll);
addEventListener("pageshow", (event) => event.persisted && location.reload());

/**
 * Opens a timer, or says on the page why it cannot.
 * @param {Options} options
 */
export async function open(options) {
    try {
        return await Timer.open({ room: query.get("room") ?? "", ...options });
    } catch (error) {
        write(find("#trouble p"), /** @type {Error} */ (error).message);
        find("#trouble").className = "certain";
        find("#trouble").hidden = false;
        throw error;
    }
}

/**
 * Draws now, and whenever the view changes. Returns the function that stops it.
 * @param {Timer} timer
 * @param {(view: View) => void} draw
 * @param {boolean} [clean]
 */
export function follow(timer, draw, clean = false) {
    let alarm = 0;
    const redraw = () => {
        const view = timer.view(clean);
        clearTimeout(alarm);
        alarm = setTimeout(redraw, Math.ceil(view.lasts_ms));
        draw(view);
    };
    timer.addEventListener("change", redraw);
    document.addEventListener("visibilitychange", redraw);
    redraw();
    return () => {
        clearTimeout(alarm);
        timer.removeEventListener("change", redraw);
        document.removeEventListener("visibilitychange", redraw);
    };
}

/** Returns the function that tells a screen reader of each change but the passing seconds. */
function announcer() {
    let said = "";
    return (/** @type {View} */ view) => {
        const own = view.rows.find((row) => row.own && row.place);
        const place = own ? `Place ${own.place}` : "";
        const link = view.status === "holdover" ? view.connection : "";
        const hint = view.status === "syncing" ? "" : view.hint;
        const parts = [view.heading, view.round, view.state, hint, place, link].filter(Boolean);
        if (said !== [view.tone, ...parts].join()) {
            said = [view.tone, ...parts].join();
            write(find("#spoken"), [...parts, view.digits].join(". "));
        }
    };
}

/**
 * Shows one countdown on the whole page.
 * @param {Timer} timer
 * @param {(view: View) => void} drawMore
 * @param {boolean} [clean]
 */
export function present(timer, drawMore, clean = false) {
    const paint = painter(document.documentElement);
    const announce = announcer();
    const page = document.title;
    const draw = (/** @type {View} */ view) => {
        drawMore(view);
        paint(view);
        announce(view);
        document.title = [view.title || view.room, page].filter(Boolean).join(" · ");
    };
    follow(timer, draw, clean);
}

/**
 * Only https has a wake lock. Elsewhere the page says what to do. That goes by itself only where
 * nobody may be there to tap it, for buttons must not move under a thumb.
 */
export function keepAwake({ unattended = false } = {}) {
    const advice = find("#awake");
    let dismissed = false;
    const ask = async () => {
        if (!document.hidden) {
            const lock = await navigator.wakeLock?.request("screen").catch(() => null);
            advice.hidden = dismissed || Boolean(lock);
        }
    };
    const dismiss = () => (advice.hidden = dismissed = true);
    advice.onclick = dismiss;
    if (unattended) {
        setTimeout(dismiss, 20000);
    }
    document.addEventListener("visibilitychange", ask);
    ask();
}

/** The button, and the F key. An iPhone has no full screen. */
export function offerFullScreen() {
    const button = find("#full");
    button.hidden = !document.fullscreenEnabled;
    button.onclick = () => {
        return document.fullscreenElement
            ? document.exitFullscreen()
            : document.documentElement.requestFullscreen();
    };
    onKey("f", button);
}

/**
 * @param {string} letter
 * @param {HTMLElement} button
 */
export function onKey(letter, button) {
    addEventListener("keydown", (event) => {
        // On a layout without Latin letters, the key in that letter's usual place stands for it.
        const typed = /^\P{ASCII}$/u.test(event.key) ? event.code.replace("Key", "") : event.key;
        const plain = !event.ctrlKey && !event.metaKey && !event.altKey && !event.repeat;
        if (plain && typed.toLowerCase() === letter) {
            button.click();
        }
    });
}
