import { find } from "./draw.js";
import { keepAwake, offerFullScreen, onKey, open, present, query } from "./page.js";
import { offerSound } from "./sound.js";

const clean = query.get("view") === "clean";
document.documentElement.classList.toggle("clean", clean);

open({ name: query.get("name") ?? "", role: "watcher" }).then((timer) => {
    present(timer, undefined, clean);
    offerSound(timer, true);
    onKey("m", find("#sound"));
    offerFullScreen();
    keepAwake();
});
