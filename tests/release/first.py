"""Where the first release is, and what its tests share."""
import json
from pathlib import Path

from programs import BUILD, Event, Program, Scene

FIRST = BUILD / "release-1.0"
OLD, TODAY = FIRST / "build", BUILD


def with_library(build: Path) -> tuple[str, str]:
    return "env", f"LD_LIBRARY_PATH={build}"


def write_match(scene: Scene, room: str, text: str) -> tuple[str, Path]:
    (scene.folder / f"{room}.ini").write_text(text)
    return "--config", scene.folder / f"{room}.ini"


def preset(name: str) -> tuple[str, Path]:
    return "--config", FIRST / "assets" / f"{name}.ini"


def agree(one: Event, other: Event) -> bool:
    """Do these ticks or statuses, taken at different times, come from one plan?"""
    def end(event: Event) -> int:
        runs = event["state"] in ("running", "overtime")
        return int(event["remaining_us"] + (event["server_us"] if runs else 0))

    return all(one[field] == other[field] for field in ("phase", "round", "state")) and \
        abs(end(one) - end(other)) <= 2  # each time is rounded to a microsecond


def names(result: Event) -> list[str]:
    return [press["name"] for press in result["ranking"]]


def fields(program: Program) -> set[tuple[str, str]]:
    events = [json.loads(line) for line in program.lines if line.startswith("{")]
    return {(event["event"], field) for event in events for field in event}
