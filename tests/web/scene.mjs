// Gives each test a server and pages of its own, in one browser, and clears them away.

import assert from "node:assert/strict";
import { test } from "node:test";
import { Browser } from "./browser.mjs";
import { SECRET, Venue } from "./programs.mjs";
import { Site } from "./proxy.mjs";

export const LONG_ROUND = "[phase round]\nlength = 10m";
export const DESK = `desk#${encodeURIComponent(SECRET)}`;

// The tests spend much of their time waiting.
const AT_ONCE = 2;

const scenes = [];

export function scene(name, matches, play) {
    scenes.push({ name, matches, play });
}

async function stage(browser, { matches, play }) {
    const venue = await Venue.open(matches);
    const [pages, sites] = [[], []];
    const visit = async (url, prepare = undefined) => {
        const page = await browser.newPage();
        pages.push(page);
        if (prepare) {
            await page.send("Page.addScriptToEvaluateOnNewDocument", { source: `(${prepare})()` });
        }
        await page.go(new URL(url, venue.url).href);
        return page;
    };
    const site = async (options) => {
        sites.push(await Site.open(venue.webPort, options));
        return sites.at(-1);
    };
    try {
        await play({ venue, visit, site });
    } finally {
        await Promise.all(pages.map((page) => page.close()));
        sites.forEach((each) => each.close());
        await venue.close();
        assert.deepEqual(pages.flatMap((page) => page.complaints), []);
    }
}

export function runScenes(pattern) {
    test("the pages", { concurrency: AT_ONCE }, async (all) => {
        const chosen = scenes.filter(({ name }) => pattern.test(name));
        assert.notEqual(chosen.length, 0);
        const browser = await Browser.open();
        await Promise.all(chosen.map((each) => all.test(each.name, () => stage(browser, each))));
        await browser.close();
    });
}
