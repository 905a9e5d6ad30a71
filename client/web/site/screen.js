import { find } from "./draw.js";
import { keepAwake, offerFullScreen, onKey, open, present, query } from "./page.js";
import { offerSound } from "./sound.js";

const clean = query.get("view") === "clean";
document.documentElement.classList.toggle("clean", clean);

/**
 * A phone that has scanned the code is one tap from its buzzer.
 * @param {View} view
 */
function offerPlay(view) {
    const link = find("#play");
    link.hidden = view.finished || !(view.has_buzzer || view.list_heading);
    link.setAttribute("href", `play?${new URLSearchParams({ room: view.room })}`);
}

open({ name: query.get("name") ?? "", role: "watcher" }).then((timer) => {
    present(timer, offerPlay, clean);
    offerSound(timer, true);
    onKey("m", find("#sound"));
    offerFullScreen();
    keepAwake({ unattended: true });
});
