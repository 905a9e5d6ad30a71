#!/usr/bin/env python3
"""Draws docs/clock.svg from a recording of the real client behind roundsync-lag.

usage: figure.py BUILD_FOLDER > docs/clock.svg
"""
import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from pathlib import Path
from typing import Dict, List, NamedTuple, Tuple

LINK, SECONDS, SPAN_MS = "wifi", 40, 10
WIDTH, HEIGHT, LEFT, RIGHT, TOP, BOTTOM = 880, 420, 64, 860, 76, 372
INTERVAL, BOUND, ESTIMATE, INK = "#6b7280", "#cfe3f7", "#0b62b8", "#1f2328"
STEP_NS = 50_000_000

Point = Tuple[float, float]  # seconds since the first exchange; ms ahead of the truth


class Exchange(NamedTuple):
    t1: int
    t2: int
    t3: int
    t4: int


def listen(stack: ExitStack, words: List[str], folder: str) -> Dict[str, int]:
    """Starts a server or a relay, and returns its first event."""
    process = stack.enter_context(subprocess.Popen(
        words, stdout=subprocess.PIPE, env={**os.environ, "XDG_CONFIG_HOME": folder}))
    stack.callback(process.terminate)
    assert process.stdout
    event: Dict[str, int] = json.loads(process.stdout.readline())
    return event


def record(build: Path) -> Tuple[List[Exchange], int]:
    """Returns the exchanges and the true offset, known because both ends share one clock."""
    with ExitStack() as stack:
        folder = stack.enter_context(tempfile.TemporaryDirectory())
        server = listen(stack, [f"{build}/roundsync-server", "--bind", "127.0.0.1", "--port", "0",
                                "--json"], folder)
        relay = listen(stack, [f"{build}/roundsync-lag", "--listen", "0", "--link", LINK,
                               "--to", f"127.0.0.1:{server['port']}"], folder)
        rows = Path(folder, "exchanges.csv")
        subprocess.run([f"{build}/roundsync-client", f"127.0.0.1:{relay['port']}", "--output",
                        "json", "--record", str(rows), "--exit-after", str(SECONDS)],
                       stdin=subprocess.DEVNULL, stdout=subprocess.DEVNULL, check=True)
        exchanges = [Exchange(*map(int, row.split(","))) for row in rows.read_text().split()]
    return exchanges, (server["server_us"] - server["local_us"]) * 1000


def replay(build: Path, exchanges: List[Exchange], times: range) -> List[List[int]]:
    """Returns the estimate of the server's time, and its bound, at each local time."""
    rows = [(each.t4, 0, ",".join(map(str, each))) for each in exchanges]
    rows += [(time, 1, str(time)) for time in times]
    answers = subprocess.run([f"{build}/roundsync-replay"], check=True, text=True,
                             input="".join(row[2] + "\n" for row in sorted(rows)),
                             stdout=subprocess.PIPE).stdout
    return [[int(field) for field in row.split(",")] for row in answers.split()]


def place(point: Point) -> Point:
    error_ms = min(max(point[1], -SPAN_MS), SPAN_MS)
    return (LEFT + (RIGHT - LEFT) * point[0] / SECONDS,
            (TOP + BOTTOM) / 2 - (BOTTOM - TOP) / 2 * error_ms / SPAN_MS)


def line(points: List[Point], style: str) -> str:
    corners = " L".join("%.1f %.1f" % place(point) for point in points)
    return f'<path d="M{corners}" {style}/>'


def text(x: float, y: float, words: str, anchor: str = "start") -> str:
    return f'<text x="{x:.0f}" y="{y:.0f}" text-anchor="{anchor}" fill="{INK}">{words}</text>'


def axes() -> List[str]:
    parts = [text(LEFT, 24, f"The real client on the {LINK} link: "
                  "milliseconds ahead of the true server time"),
             text((LEFT + RIGHT) / 2, BOTTOM + 40, "seconds since the first exchange", "middle")]
    for error_ms in range(-SPAN_MS, SPAN_MS + 1, 5):
        parts.append(line([(0, error_ms), (SECONDS, error_ms)], 'stroke="#e5e7eb"'))
        parts.append(text(LEFT - 10, place((0, error_ms))[1] + 5, str(error_ms), "end"))
    for second in range(0, SECONDS + 1, 10):
        parts.append(text(place((second, 0))[0], BOTTOM + 20, str(second), "middle"))
    keys = [(0, INTERVAL, 3, "what one exchange proves"), (250, BOUND, 12, "bound"),
            (370, ESTIMATE, 3, "estimate"), (505, INK, 1, "truth")]
    for x, colour, height, words in keys:
        parts.append(f'<rect x="{LEFT + x}" y="{49 - height // 2}" width="24" height="{height}" '
                     f'fill="{colour}"/>')
        parts.append(text(LEFT + x + 32, 54, words))
    return parts


def plot(build: Path) -> List[str]:
    exchanges, truth = record(build)
    first = exchanges[0].t4
    times = range(first, exchanges[-1].t4, STEP_NS)
    readings = [((time - first) / 1e9, (server - time - truth) / 1e6, bound / 1e6)
                for time, (server, bound) in zip(times, replay(build, exchanges, times))]
    band = [(at, error + bound) for at, error, bound in readings]
    band += [(at, error - bound) for at, error, bound in reversed(readings)]
    parts = [line(band, f'fill="{BOUND}"')]
    for t1, t2, t3, t4 in exchanges:
        at = (t4 - first) / 1e9
        parts.append(line([(at, (t3 - t4 - truth) / 1e6), (at, (t2 - t1 - truth) / 1e6)],
                          f'stroke="{INTERVAL}" stroke-width="2"'))
    parts.append(line([(at, error) for at, error, _ in readings],
                      f'fill="none" stroke="{ESTIMATE}" stroke-width="2.5"'))
    parts.append(line([(0, 0), (SECONDS, 0)], f'stroke="{INK}"'))
    return parts


def main() -> None:
    if len(sys.argv) != 2 or not Path(sys.argv[1], "roundsync-replay").exists():
        sys.exit("usage: figure.py BUILD_FOLDER > docs/clock.svg")
    print(f'<svg xmlns="http://www.w3.org/2000/svg" width="{WIDTH}" height="{HEIGHT}" '
          f'viewBox="0 0 {WIDTH} {HEIGHT}" font-family="sans-serif" font-size="14" '
          'stroke="none">',
          f'<rect width="{WIDTH}" height="{HEIGHT}" fill="white"/>',
          *axes(), *plot(Path(sys.argv[1])), "</svg>", sep="\n")


if __name__ == "__main__":
    main()
