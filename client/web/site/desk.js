import { drawRows, find, findAll, write } from "./draw.js";
import { keepAwake, open, present, query } from "./page.js";

/** @typedef {import("./roundsync.js").Timer} Timer */

const LIST_EVERY_MS = 2000;
const everyRoom = /** @type {HTMLInputElement} */ (find("#all"));
const rooms = /** @type {HTMLSelectElement} */ (find("#rooms"));
const undo = /** @type {HTMLButtonElement} */ (find("#undo"));
const question = /** @type {HTMLDialogElement} */ (find("#confirm"));
const answerLine = find("#answer");

/** The bytes after the "#", which a browser never sends. They need not be UTF-8. */
function secretInLink() {
    const parts = location.hash.slice(1).match(/%[0-9a-f]{2}|./gi) ?? [];
    return Uint8Array.from(parts, (part) => {
        return part.length > 1 ? parseInt(part.slice(1), 16) : part.charCodeAt(0);
    });
}

/**
 * @param {HTMLButtonElement} button
 * @returns {Details}
 */
function detailsOf(button) {
    const fields = new FormData(button.form ?? undefined);
    const number = (/** @type {string} */ name) => Number(fields.get(name));
    const { seconds, sign = "1", text } = button.dataset;
    const typed = fields.has("minutes") ? number("minutes") * 60 + number("seconds") : undefined;
    return {
        seconds: seconds ? Number(seconds) : typed && typed * Number(sign),
        round: number("round"),
        text: text ?? String(fields.get("text") ?? "").trim(),
        allRooms: everyRoom.checked,
    };
}

/** @param {HTMLButtonElement} button */
function confirmed(button) {
    const where = everyRoom.checked ? "every room" : "this room";
    write(find("h2", question), `${button.dataset.confirm} in ${where}?`);
    write(find("[value=yes]", question), button.textContent?.replace("…", "") ?? "");
    question.returnValue = "";
    question.showModal();
    return new Promise((done) => (question.onclose = () => done(question.returnValue === "yes")));
}

/**
 * @param {string} text
 * @param {"sending" | "accepted" | "refused"} outcome
 */
function tell(text, outcome) {
    write(answerLine, text);
    answerLine.className = outcome;
}

/**
 * @param {Timer} timer
 * @param {HTMLButtonElement} button
 */
async function give(timer, button) {
    const details = detailsOf(button);
    if (details.seconds === 0) {
        tell("Give the minutes or the seconds first", "refused");
    } else if (!button.dataset.confirm || (await confirmed(button))) {
        tell("Sending…", "sending");
        const { accepted, failure, reason } = await timer.command(button.value, details);
        tell(accepted ? "" : `${failure}: ${reason}`, accepted ? "accepted" : "refused");
    }
}

/** @param {View} view */
function drawControls(view) {
    write(undo, view.undo && !everyRoom.checked ? `Undo ${view.undo}` : "Undo");
    undo.disabled = !view.undo && !everyRoom.checked;
    find("[value=reopen]").hidden = !view.has_buzzer && !everyRoom.checked;
    document.documentElement.classList.toggle("finished", view.finished);
    // The view says what was done. A refusal stays until the next command.
    if (answerLine.className === "accepted") {
        write(answerLine, view.notice);
    }
}

/** @param {Timer} timer */
async function drawLists(timer) {
    const names = await timer.rooms();
    const here = timer.view().room || query.get("room") || names[0];
    const offered = names.includes(here) ? names : [here, ...names];
    if (offered.join("\n") !== [...rooms.options].map(({ value }) => value).join("\n")) {
        rooms.replaceChildren(...offered.map((name) => new Option(name, name)));
        rooms.value = here;
    }
    findAll(".several").forEach((part) => (part.hidden = offered.length < 2 && !everyRoom.checked));

    const screens = await timer.screens();
    const rows = screens.map(({ name, bound, rtt }) => {
        const detail = bound ? `±${bound}${rtt ? ` · ${rtt}` : ""}` : "syncing";
        return { place: "", name: name || "(no name)", detail, lit: Boolean(bound), own: false };
    });
    write(find("#screens h2 span"), String(rows.length));
    drawRows(find("#screens ol"), rows);
    setTimeout(drawLists, LIST_EVERY_MS, timer);
}

/** @param {Uint8Array} secret */
async function operate(secret) {
    const timer = await open({ name: query.get("name") ?? "Desk", role: "controller", secret });
    find("main").hidden = false;
    present(timer, drawControls);
    find("main").onsubmit = (event) => {
        event.preventDefault();
        give(timer, /** @type {HTMLButtonElement} */ (event.submitter));
    };
    everyRoom.onchange = () => drawControls(timer.view());
    rooms.onchange = () => {
        query.set("room", rooms.value);
        location.search = String(query);
    };
    keepAwake();
    drawLists(timer);
}

onhashchange = () => location.reload();
find("#join").onsubmit = (event) => {
    event.preventDefault();
    const typed = /** @type {HTMLInputElement} */ (find("#secret")).value.trim();
    location.hash = /^https?:\S*#/.test(typed) ? new URL(typed).hash : encodeURIComponent(typed);
};
if (location.hash) {
    operate(secretInLink());
} else {
    find("#join").hidden = false;
}
