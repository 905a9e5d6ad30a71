// Every page, behind a TLS proxy and under a sub-path.

import assert from "node:assert/strict";
import { DESK, scene } from "./scene.mjs";

const QUIZ = "[phase question]\nlength = 10m\nbuzzer = yes";

scene("from the board to a buzz and the desk, over TLS", { a: QUIZ, b: QUIZ }, async (set) => {
    const { url } = await set.site({ tls: true });
    const page = await set.visit(`${url}board`, () => {
        navigator.wakeLock.request = async (type) => (self.kept = type);
    });
    await page.shows("h2", /^a\|b$/);
    assert.equal(await page.run(() => self.kept), "screen");
    assert.equal(await page.text("#awake"), "");

    await page.follow(".face:nth-child(2)");
    await page.follow("#play");
    await page.type("#name", "Ada");
    await page.press("Enter");
    await page.shows("#buzzer b", /^Buzz$/);
    await page.tap("#buzzer");
    await set.venue.server.heard("result", ({ room }) => room === "b");

    await page.go(url + DESK.replace("#", "?room=b#"));
    await page.shows(".winner", /^1 Ada$/);
    await page.tap(".run [value=pause]");
    await page.shows(".state", /^Paused$/);
});
