// The types that the JSDoc comments name. The C in the folder above makes most of these objects.

// ---- roundsync.js ------------------------------------------------------------------------------

interface Options {
    server?: string;
    room?: string;
    name?: string;
    role?: "player" | "watcher" | "controller";
    secret?: string | Uint8Array;
}

type Status = "connecting" | "syncing" | "synced" | "holdover" | "refused";

interface Tick {
    local_us: number;
    server_us: number;
    bound_us: number;
    status: Status;
    state: string;
    paused: boolean;
    phase: string;
    phase_number: number;
    step: number;
    round: number;
    rounds: number;
    remaining_us: number;
    timeout_us: number;
    display: string;
    title: string;
    label: string;
    next: string | null;
}

interface Row {
    place: string;
    name: string;
    detail: string;
    lit: boolean;
    own: boolean;
}

type ViewText =
    | "room" | "title" | "heading" | "round" | "digits" | "state" | "next" | "ends" | "hint"
    | "message" | "notice" | "list_heading" | "winner" | "brief" | "name" | "connection"
    | "figures" | "undo";

interface View extends Record<ViewText, string> {
    status: Status;
    tone: "idle" | "running" | "warning" | "urgent" | "paused" | "over";
    action: "none" | "ready" | "unready" | "wait" | "buzz";
    colours: Record<string, number>;
    progress: number;
    widest: number;
    hint_lit: boolean;
    has_buzzer: boolean;
    finished: boolean;
    rows: Row[];
    lasts_ms: number;
}

interface Details {
    seconds?: number;
    round?: number;
    text?: string;
    allRooms?: boolean;
}

interface Listed {
    name: string;
    bound: string | null;
    rtt: string | null;
    ready: boolean;
}

interface Answer {
    accepted: boolean;
    failure: "Refused" | "Unconfirmed" | null;
    reason: string | null;
    note?: string;
    rows?: Listed[];
    more?: boolean;
}

// ---- Between a page, its Worker and C ----------------------------------------------------------

type Argument = number | boolean | string | Uint8Array;

type Import = (...values: number[]) => unknown;

interface Host extends Partial<Record<`socket_${string}` | "sign_bytes", Import>> {
    steady_ms(): number;
    deliver(made: object): void;
}

interface Opening {
    module: WebAssembly.Module;
    port: MessagePort;
    url: string;
    room: string;
    name: string;
    role: string;
    secret?: Uint8Array;
}

type Wish =
    | { type: "call"; name: string; values: Argument[] }
    | { type: "spare"; image: ArrayBuffer; sent: number }
    | { type: "close" };

interface State {
    type: "state";
    image: ArrayBuffer;
    sent: number;
    origin: number;
    step: number;
    most: number;
}

type News =
    | State
    | { type: "answer"; ticket: number; answer: Answer }
    | { type: "cue"; cue: string; at: number }
    | { type: "failed"; reason: string };

// ---- What some browsers have -------------------------------------------------------------------

interface Navigator {
    wakeLock?: { request(type: "screen"): Promise<unknown> };
    audioSession?: { type: string };
}
