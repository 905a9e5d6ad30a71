// /desk.

import assert from "node:assert/strict";
import { DESK, LONG_ROUND, scene } from "./scene.mjs";

const TIMER = "[role=timer]";
const CUP = `rounds = 3
start = operator
[phase play]
length = 10m
buzzer = yes
[phase rest]
length = 2m`;

scene("the desk pauses, and undoes it", { main: LONG_ROUND }, async ({ venue, visit }) => {
    const native = venue.client("--name", "Stage");
    const link = new URL((await venue.ctl("desk")).match(/http\S+/)[0]);
    const desk = await visit(link.pathname + link.hash);
    await desk.shows("#screens li", /^Stage±\d/);
    const before = await native.heard("tick");
    await desk.tap(".run [value=pause]");
    await desk.shows("#answer", /^Paused/);
    const paused = await native.heard("tick", (tick) => tick.paused);

    await desk.shows("#undo", /^Undo pause$/);
    await desk.tap("#undo");
    const after = await native.heard("tick", (t) => !t.paused && t.server_us > paused.server_us);
    const end = (tick) => tick.server_us + tick.remaining_us;
    assert.ok(Math.abs(end(after) - end(before)) <= 1);
});

scene("the desk fails with a wrong secret", { main: LONG_ROUND }, async ({ venue, visit }) => {
    const desk = await visit("desk#not-the-secret-at-all");
    await desk.shows(TIMER, /\d/);
    await desk.tap(".run [value=pause]");
    await desk.shows("#answer", /^Refused.*key/);
    assert.equal(JSON.parse(await venue.ctl("status", "--json")).state, "running");
});

scene("the desk does not call an unanswered command refused", { main: LONG_ROUND }, async (set) => {
    const desk = await set.visit(DESK);
    await desk.shows(TIMER, /\d/);
    set.venue.server.process.kill("SIGSTOP");
    await desk.tap("[data-seconds='60']");
    await desk.shows("#answer", /^Unconfirmed: no answer/);
});

scene("the desk gives every command", { main: CUP }, async ({ visit }) => {
    const desk = await visit(DESK);
    const give = async (button, part, shown) => {
        await desk.tap(button);
        await desk.shows(part, shown);
        await desk.shows("#answer.accepted", /./);
    };
    await desk.shows(TIMER, /^10:00$/);
    await give("[value=start]", "h1", /^Play$/);
    await give("[value=reopen]", "#answer", /Reopened/);
    await give(".run [value=pause]", ".state", /^Paused$/);
    await desk.type("[name=minutes]", "4");
    await desk.type("[name=seconds]", "30");
    await give("[value=set]", TIMER, /^4:30$/);
    await give("[data-seconds='60']", TIMER, /^5:30$/);
    await give("[data-sign]", TIMER, /^1:00$/);
    await desk.type("[name=round][min='1']", "2");
    await desk.type("[name=text][autocapitalize]", "rest");
    await give("[value=goto]", "header", /^Rest Round 2 of 3$/);
    await give("[value=back]", "header", /^Play Round 2 of 3$/);
    await desk.type("[name=round][min='0']", "5");
    await give("[value=rounds]", ".round", /^Round 2 of 5$/);
    await give("[value=resume]", ".state", /^$/);
    await give("[value=next]", "h1", /^Rest$/);
    await give("form:not(.run) [value=pause]", "h1", /^Time-out$/);
    await desk.type("[aria-label=Message]", "Judge to table 12");
    await give("[value=message]", ".message", /^Judge to table 12$/);
    await give("[value=message][data-text]", ".message", /^$/);
    await give("[value=reload]", "#answer", /Reloaded/);
    await desk.tap("[value=finish]");
    await give("dialog [value=yes]", "h1", /^Finished$/);
    await desk.tap("[value=reset]");
    await give("dialog [value=yes]", "h1", /^Waiting/);
});

scene("a command is for the phase that the operator saw", { main: CUP }, async (set) => {
    await set.venue.ctl("start");
    const desk = await set.visit(DESK);
    await desk.shows("h1", /^Play$/);
    await desk.run(() => [1, 2].forEach(() => document.querySelector("[value=next]").click()));
    await desk.shows("#answer", /^Refused/);
    await desk.shows("header", /^Rest Round 1 of 3$/);
});

const TWO = { east: LONG_ROUND, west: `title = West hall\n${LONG_ROUND}` };
scene("the desk asks before a reset, and reaches other rooms", TWO, async ({ venue, visit }) => {
    const desk = await visit(DESK);
    await desk.shows("#rooms", /^eastwest$/);
    await desk.tap("[value=reset]");
    await desk.shows("dialog h2", /^Reset the match in this room\?$/);
    await desk.press("Enter");
    await desk.tap("#all");
    await desk.tap(".run [value=pause]");
    await desk.shows(".state", /^Paused$/);
    assert.ok(!venue.server.events.some((event) => event.command === "reset"));

    await desk.run(() => document.querySelector("#rooms").focus());
    await desk.load("Input.dispatchKeyEvent", { type: "char", text: "w" });
    await desk.shows(".title, .state", /^West hall\|Paused$/);
    await desk.tap("[value=resume]");
    await desk.shows("#answer", /^Resumed/);
});
