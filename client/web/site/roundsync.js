// roundsync's clock and countdown, for any page. docs/web.md is the manual.
//
// A Worker drives the replica, and posts a copy of its memory whenever that has changed. A second
// instance of the same module reads the copy here, so a reading waits for nothing.

import { Core } from "./core.js";

/** A time origin is rounded by up to a step in two places, and there are two origins. */
const ORIGIN_STEPS = 4;

/** @type {Promise<WebAssembly.Module> | undefined} */
let compiled;
/** @type {Worker | undefined} */
let worker;

async function compile() {
    const response = await fetch(new URL("roundsync.wasm", import.meta.url).href);
    if (!response.ok) {
        throw new Error(`roundsync.wasm could not be loaded (${response.status})`);
    }
    return WebAssembly.compile(await response.arrayBuffer());
}

/** A Worker's script must be of the page's own origin, but it may import one that is not. */
function startWorker() {
    const script = new URL("worker.js", import.meta.url);
    if (script.origin === location.origin) {
        return new Worker(script, { type: "module" });
    }
    const stub = new Blob([`import ${JSON.stringify(script)};`], { type: "text/javascript" });
    return new Worker(URL.createObjectURL(stub), { type: "module" });
}

/** @param {string | undefined} server */
function socketUrl(server) {
    const base = server ? new URL(server.replace(/\/?$/, "/"), location.href) : import.meta.url;
    return new URL("ws", base).href.replace(/^http/, "ws");
}

/** Sends "change" when it has news, and "cue" a little before each sound. */
export class Timer extends EventTarget {
    /**
     * As connect, but it does not wait for the server.
     * @param {Options} options
     */
    static async open({ server, room = "", name = "", role, secret } = {}) {
        if (typeof WebAssembly === "undefined") {
            throw new Error("this browser has no WebAssembly, or it is off, as in Lockdown Mode");
        }
        const timer = new Timer();
        const thread = (worker = worker ?? startWorker());
        const started = new Promise((resolve, reject) => {
            timer.starting = { resolve, reject };
            thread.addEventListener("error", () => {
                worker = undefined;
                reject(new Error("its Worker did not start"));
            });
        });
        compiled = compiled ?? compile();
        const module = await compiled.catch((error) => {
            compiled = undefined;
            throw error;
        });
        timer.core = await Core.start(module, {
            steady_ms: () => performance.now() + timer.shift,
            deliver: (made) => (timer.made = made),
        });
        const { port1, port2: port } = new MessageChannel();
        timer.port = port1;
        timer.port.onmessage = ({ data }) => timer.hear(data, performance.now());
        /** @type {Opening} */
        const opening = {
            url: socketUrl(server),
            role: role ?? (name ? "player" : "watcher"),
            secret: typeof secret === "string" ? new TextEncoder().encode(secret) : secret,
            ...{ module, port, room, name },
        };
        thread.postMessage(opening, [port]);
        await started.catch((error) => {
            timer.close();
            throw error;
        });
        return timer;
    }

    /** Ends every timer's connection at once, where close() waits for the Worker. */
    static hangUpAll() {
        worker?.terminate();
        worker = undefined;
    }

    /** @private */
    constructor() {
        super();
        this.core = new Core();
        this.port = /** @type {MessagePort} */ ({});
        /** @type {{resolve: (value?: unknown) => void, reject: (error: Error) => void} | null} */
        this.starting = null;
        /** @type {any} what C made last */
        this.made = null;
        /** The Worker's performance.now() less ours: the estimate, its floor, and its bound. */
        this.shift = 0;
        this.least = -Infinity;
        this.doubt = 0;
        /** The latest reading, which commands name as what the operator saw. 0 is C's null. */
        this.seen = /** @type {Uint8Array | 0} */ (0);
        this.tickets = 0;
        /** @type {Map<number, (answer: Answer) => void>} */
        this.waiting = new Map();
        /** @type {Promise<unknown>} */
        this.listed = Promise.resolve();
    }

    /** @returns {Tick} */
    read() {
        const now = performance.now();
        return { ...this.look("show_tick", now), local_us: Math.round(now * 1000) };
    }

    /**
     * What roundsync's own screens show.
     * @param {boolean} [clean] the digits and the label alone
     * @returns {View}
     */
    view(clean = false) {
        return this.look("show_view", performance.now(), -new Date().getTimezoneOffset(), clean);
    }

    /** @param {number} [at] the time of the press: the input event's `timeStamp` */
    buzz(at = performance.now()) {
        return this.ask("request_buzz", at + this.shift);
    }

    /**
     * @param {string} name
     * @param {Details} details
     */
    command(name, { seconds, round = 0, text = "", allRooms = false } = {}) {
        const value = seconds === undefined ? round : seconds * 1e9;
        return this.ask("request_command", name, value, text, allRooms, this.seen);
    }

    /** The screens in this room. */
    screens() {
        return this.list("status");
    }

    /** The names of the server's rooms. */
    async rooms() {
        return (await this.list("rooms")).map((row) => row.name);
    }

    /** The samples of each built-in cue. */
    sounds() {
        /** @type {{cue: string, rate: number, samples: Float32Array}[]} */
        const sounds = [];
        while (this.core.call("chimes_render", sounds.length)) {
            const { cue, rate, at, length } = this.made;
            const samples = new Float32Array(this.core.memory.buffer, at, length).slice();
            sounds.push({ cue, rate, samples });
        }
        return sounds;
    }

    close() {
        if (!this.port.onmessage) {
            return;
        }
        this.port.onmessage = null;
        this.port.postMessage({ type: "close" });
        this.core.release();
        this.core = new Core();
        this.waiting.forEach((answer) => {
            answer({ accepted: false, failure: "Unconfirmed", reason: "closed" });
        });
    }

    /**
     * A replica fetches one list at a time.
     * @private
     * @param {string} name
     */
    list(name) {
        const next = this.listed.then(async () => (await this.command(name)).rows ?? []);
        this.listed = next;
        return next;
    }

    /**
     * @private
     * @param {string} name
     * @param {number} now
     * @param {Argument[]} values
     */
    look(name, now, ...values) {
        const at = this.core.call(name, now + this.shift, this.doubt, ...values);
        this.seen = this.core.bytes(at, this.core.call("show_reading_size")).slice();
        return this.made;
    }

    /**
     * @private
     * @param {string} name
     * @param {Argument[]} values
     * @returns {Promise<Answer>}
     */
    ask(name, ...values) {
        const ticket = ++this.tickets;
        this.port.postMessage({ type: "call", name, values: [ticket, ...values] });
        /** @type {Listed[]} */
        const rows = [];
        return new Promise((resolve) => {
            this.waiting.set(ticket, (answer) => {
                rows.push(...(answer.rows ?? []));
                if (!answer.more) {
                    this.waiting.delete(ticket);
                    resolve(answer.rows ? { ...answer, rows } : answer);
                }
            });
        });
    }

    /**
     * @private
     * @param {News} news
     * @param {number} arrived
     */
    hear(news, arrived) {
        if (news.type === "state") {
            this.align(news, arrived);
            this.core.restore(news.image);
            const image = news.image;
            this.port.postMessage({ type: "spare", image, sent: performance.now() }, [image]);
            this.starting?.resolve();
            this.dispatchEvent(new Event("change"));
        } else if (news.type === "answer") {
            this.waiting.get(news.ticket)?.(news.answer);
        } else if (news.type === "cue") {
            const detail = { cue: news.cue, at: news.at - this.shift };
            this.dispatchEvent(new CustomEvent("cue", { detail }));
        } else {
            this.starting?.reject(new Error(news.reason));
        }
    }

    /**
     * The two threads count from different origins. The browser gives both by the wall clock, which
     * may have jumped between them. But no message arrives before it is sent: that gives limits.
     * @private
     * @param {State} state
     * @param {number} arrived
     */
    align({ origin, step, most, sent }, arrived) {
        const claimed = performance.timeOrigin - origin;
        this.least = Math.max(this.least, sent - arrived);
        this.shift = Math.min(Math.max(claimed, this.least), most);
        const width = Math.abs(most - this.least);
        const rounding = ORIGIN_STEPS * step;
        this.doubt = Math.abs(this.shift - claimed) > rounding ? width : Math.min(width, rounding);
    }
}

/**
 * Resolves once the timer is synced, and rejects if the server turns it away.
 * @param {Options} [options]
 * @returns {Promise<Timer>}
 */
export async function connect(options) {
    const timer = await Timer.open(options);
    for (let view = timer.view(); view.status !== "synced"; view = timer.view()) {
        if (view.status === "refused") {
            timer.close();
            throw new Error(view.hint);
        }
        await new Promise((resolve) => timer.addEventListener("change", resolve, { once: true }));
    }
    return timer;
}
