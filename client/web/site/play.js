import { find, write } from "./draw.js";
import { keepAwake, open, present, query } from "./page.js";
import { offerSound } from "./sound.js";

/** @typedef {import("./roundsync.js").Timer} Timer */

const NAME_BYTES = 63;
const CAPTIONS = { none: "", ready: "Ready?", unready: "Ready", wait: "Wait", buzz: "Buzz" };
const button = find("#buzzer");

/** @param {View} view */
function drawButton(view) {
    const own = view.rows.find((row) => row.own && row.place && view.action === "wait");
    write(find("b", button), own?.place ?? CAPTIONS[view.action]);
    write(find("span", button), [view.hint, own?.detail].filter(Boolean).join(" · "));
    button.classList.toggle("placed", Boolean(own));
    button.classList.toggle("won", Boolean(own?.lit));
}

/**
 * An event's stamp is when the finger landed, however long the page took to hear of it.
 * @param {Timer} timer
 * @param {Event} event
 */
function act(timer, event) {
    const { action } = timer.view();
    if (action === "ready" || action === "unready") {
        timer.command(action);
    } else if (action !== "none") {
        timer.buzz(event.timeStamp);
        navigator.vibrate?.(30);
    }
}

/** @param {Timer} timer */
function listen(timer) {
    button.onpointerdown = (event) => event.button === 0 && act(timer, event);
    button.oncontextmenu = (event) => event.preventDefault();
    // A screen reader clicks with no pointer.
    button.onclick = (event) => event.detail === 0 && act(timer, event);
    onkeydown = onkeyup = (event) => {
        const ours = event.target === button || event.target === document.body;
        if (ours && (event.key === " " || event.key === "Enter")) {
            event.preventDefault();
            if (event.type === "keydown" && !event.repeat) {
                act(timer, event);
            }
        }
    };
}

/** @param {string} name */
async function play(name) {
    // The server knows a player by name, so with the name in the address a reload is the same one.
    query.set("name", name);
    history.replaceState(null, "", `?${query}`);
    find("#join").hidden = true;
    const timer = await open({ name, role: "player" });
    find("main").hidden = false;
    present(timer, drawButton);
    listen(timer);
    offerSound(timer, false);
    keepAwake();
}

/** @param {string} name */
function fault(name) {
    const long = new TextEncoder().encode(name).length > NAME_BYTES;
    return !name ? "Please give a name." : long ? "That name is too long." : "";
}

const field = /** @type {HTMLInputElement} */ (find("#name"));
field.value = query.get("name") ?? "";
field.oninput = () => field.setCustomValidity(fault(field.value.trim()));
find("#join").onsubmit = (event) => {
    event.preventDefault();
    play(field.value.trim());
};
field.setCustomValidity(fault(field.value.trim()));
if (field.validity.valid) {
    play(field.value.trim());
} else {
    find("#join").hidden = false;
    field.focus();
}
