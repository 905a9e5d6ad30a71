// /play.

import assert from "node:assert/strict";
import { setTimeout as sleep } from "node:timers/promises";
import { DESK, scene } from "./scene.mjs";

const QUESTION = "[phase question]\nlength = 10m\nbuzzer = yes";

scene("an earlier touch on a slower link wins", { main: QUESTION }, async (set) => {
    const native = set.venue.client("--name", "Native");
    const slow = await set.site({ delayMs: 110 });
    const page = await set.visit(`${slow.url}play?name=Phone`);

    // The page hears of the touch only after the other press, and then has further to send it.
    const race = async (round) => {
        await page.shows(".round, #buzzer b", new RegExp(`^Round ${round}\\|Buzz$`));
        await native.heard("tick", (tick) => tick.round === round);
        const middle = await page.middleOf("#buzzer");
        const touchedMs = Date.now() - 80;
        native.say("buzz");
        await sleep(50);
        await page.tapAt(middle, touchedMs / 1000);
        const isWhole = (result) => result.round === round && result.ranking.length === 2;
        return (await native.heard("result", isWhole)).ranking;
    };
    // A busy machine can hold a press up for longer than any link may.
    let ranking = await race(1);
    for (let round = 2; round <= 20 && ranking.some(({ late }) => late); round++) {
        await set.venue.ctl("next");
        ranking = await race(round);
    }
    assert.deepEqual(ranking.map(({ name }) => name), ["Phone", "Native"]);
    await page.shows("#buzzer b", /^=?1$/);
});

const READY_UP = `start = ready\n${QUESTION}`;
scene("by keyboard, and a reload is the same player", { main: READY_UP }, async ({ visit }) => {
    const page = await visit("play");
    await page.shows("#join h1", /Join/);
    await page.send("Input.insertText", { text: " Ada " });
    await page.press("Enter");
    await page.shows("#buzzer", /Tap when ready/);
    await page.shows(".list", /0 of 1 ready.*Ada/);
    await page.press(" ");
    await page.shows("#buzzer b", /^Buzz$/);
    await page.press(" ");
    await page.shows("#buzzer", /^1 .*first$/);

    await page.reload();
    await page.shows("#buzzer", /^1 .*first$/);
    await page.tap("#buzzer");
    await page.shows(".notice", /already pressed/);
    assert.equal(await page.text(".rows li :nth-child(2)"), "Ada");
});

const GUARDED = `[phase read]\nlength = 10m\n${QUESTION}\nlockout = 1m`;
scene("a player who touches too early sees the lockout", { main: GUARDED }, async (set) => {
    const page = await set.visit("play?name=Ada");
    await page.shows("h1", /^Read$/);
    await page.tap("#buzzer");
    await page.shows("#buzzer", /^Wait Too early · locked out for \d+ s$/);
});

const MARKUP = "<img src=x onerror=alert(1)><b>&amp;";
const QUIZ = `title = ${MARKUP}\nstart = operator\n${QUESTION}`;
scene("markup in a name, a title or a message stays text", { main: QUIZ }, async (set) => {
    const player = await set.visit(`play?name=${encodeURIComponent(MARKUP)}`);
    const desk = await set.visit(DESK);
    await set.venue.ctl("message", MARKUP);
    const whole = new RegExp(`^${MARKUP.replace(/[()]/g, "\\$&")}$`);
    for (const part of [".rows .lit :nth-child(2)", ".title", ".message"]) {
        await player.shows(part, whole);
        await desk.shows(part, whole);
    }
    await desk.shows("#screens li :nth-child(2)", whole);
    for (const page of [player, desk]) {
        assert.equal(await page.run(() => document.querySelectorAll("main img").length), 0);
    }
});

scene("a page that is left gives up its seat, and Back takes it again", { main: QUESTION },
    async ({ visit, venue }) => {
        const page = await visit("?name=Hall");
        await page.shows(".round", /^Round 1$/);
        await page.follow("#play");
        const left = await venue.server.heard("leave", ({ name }) => name === "Hall");
        await venue.ctl("next");
        await page.run(() => void setTimeout(() => history.back()));
        await venue.server.heard("join", ({ local_us }) => local_us > left.local_us);
        await page.shows(".round", /^Round 2$/);
        assert.deepEqual(venue.server.events.filter(({ event }) => event === "dropped"), []);
    });
