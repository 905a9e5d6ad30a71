import { find, painter, write } from "./draw.js";
import { follow, keepAwake, offerFullScreen, open, query } from "./page.js";

/** Each tile is a connection, and has to be read from across a hall. More rooms take turns. */
const MOST_TILES = 36;
const LIST_EVERY_MS = 3000;
const LISTS_A_TURN = 5;
const TILE_ASPECT = 1.9;

const grid = find("#tiles");
/** @type {Map<string, {element: HTMLElement, close: () => void}>} */
const tiles = new Map();

/** @param {string} room */
async function openTile(room) {
    const timer = await open({ room, name: query.get("name") ?? "Board", role: "watcher" });
    const template = /** @type {HTMLTemplateElement} */ (find("template"));
    const element = /** @type {HTMLElement} */ (template.content.children[0].cloneNode(true));
    element.setAttribute("href", `./?${new URLSearchParams({ room })}`);
    const paint = painter(grid.appendChild(element));
    const stop = follow(timer, (view) => {
        paint({ ...view, title: view.title || room, room: view.title ? room : "" });
    });
    const close = () => {
        stop();
        timer.close();
        element.remove();
    };
    return { element, close };
}

/** Takes the number of columns that makes the tiles largest. */
function arrange() {
    let best = { columns: 1, size: 0 };
    for (let columns = 1; columns <= tiles.size; columns++) {
        const height = grid.clientHeight / Math.ceil(tiles.size / columns);
        const size = Math.min(grid.clientWidth / columns / TILE_ASPECT, height);
        best = size > best.size ? { columns, size } : best;
    }
    grid.style.setProperty("--columns", String(best.columns));
    grid.style.setProperty("--tile", `${best.size}px`);
}

/** @param {string[]} rooms */
async function show(rooms) {
    for (const [room, tile] of tiles) {
        if (!rooms.includes(room)) {
            tile.close();
            tiles.delete(room);
        }
    }
    for (const [place, room] of rooms.entries()) {
        const tile = tiles.get(room) ?? (await openTile(room));
        tiles.set(room, tile);
        if (grid.children[place] !== tile.element) {
            grid.insertBefore(tile.element, grid.children[place]);
        }
    }
    arrange();
}

open({ room: "", role: "controller" }).then(async (lister) => {
    follow(lister, (view) => {
        write(find("#waiting"), tiles.size > 0 || view.digits ? "" : view.heading);
    });
    new ResizeObserver(arrange).observe(grid);
    offerFullScreen();
    keepAwake({ unattended: true });
    for (let lists = 0; ; lists++) {
        const rooms = await lister.rooms();
        const turns = Math.max(Math.ceil(rooms.length / MOST_TILES), 1);
        const turn = Math.floor(lists / LISTS_A_TURN) % turns;
        const each = Math.ceil(rooms.length / turns);
        await show(rooms.slice(turn * each, (turn + 1) * each));
        const count = `${rooms.length} room${rooms.length === 1 ? "" : "s"}`;
        write(find("#count"), turns > 1 ? `${count} · part ${turn + 1} of ${turns}` : count);
        await new Promise((resolve) => setTimeout(resolve, LIST_EVERY_MS));
    }
});
