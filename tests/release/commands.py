"""The first release's programs with today's, over the wire."""
import json
import re
from pathlib import Path

from first import OLD, TODAY, agree, fields, names, write_match
from programs import Scene, eventually

QUIZ = "[match]\nstart=operator\n[phase welcome]\nlength=5m\n[phase question]\nlength=9m\nbuzzer=yes"


def run_a_quiz(scene: Scene, serves: Path, operates: Path) -> None:
    """With one player of each release, and every released command."""
    server = scene.serve(serves, *write_match(scene, "quiz", QUIZ))
    listening = json.loads(server.lines[0])
    players = [scene.watch(OLD, server, "--name", "Ada"), scene.watch(TODAY, server, "--name", "Bo")]

    def give(words: str, **shown: object) -> None:
        assert json.loads(scene.ctl(operates, server, "--json", *words.split()))["accepted"]
        for player in players:
            tick = player.event("tick", **shown)
            eventually(lambda: agree(scene.status(operates, server), tick), f"status after {words}")
            truth = tick["local_us"] + listening["server_us"] - listening["local_us"]
            assert abs(tick["server_us"] - truth) <= tick["bound_us"] + 3

    for player in players:
        player.type("ready")
        player.event("tick", phase="waiting", display="5:00")
    eventually(lambda: {(screen["name"], screen["ready"]) for screen in scene.status(
        operates, server)["screens"]} == {("Ada", True), ("Bo", True)}, "both to be ready")
    give("start", phase="welcome", state="running")
    give("pause", state="paused")
    give("next", phase="question", remaining_us=540_000_000)
    give("add -1m", remaining_us=480_000_000)
    give("resume", state="running")
    for count, presser in enumerate(players, 1):
        presser.type("buzz")
        assert [names(player.event("result")) for player in players] == [["Ada", "Bo"][:count]] * 2
    scene.ctl(operates, server, "message", "Tēnā koutou")
    for player in players:
        player.event("message", text="Tēnā koutou")
    assert "already running" in scene.ctl(operates, server, "start", status=1)
    give("reset", phase="waiting", display="5:00")
    assert fields(players[0]) <= fields(players[1]), fields(players[0]) - fields(players[1])


def test_the_old_client_and_ctl_work_with_todays_server(scene: Scene) -> None:
    run_a_quiz(scene, serves=TODAY, operates=OLD)


def test_todays_client_and_ctl_work_with_the_old_server(scene: Scene) -> None:
    run_a_quiz(scene, serves=OLD, operates=TODAY)


def test_the_server_and_ctl_print_every_released_field(scene: Scene) -> None:
    printed = []
    for build in (OLD, TODAY):
        earlier = len(scene.programs)
        server = scene.serve(build, "--round", "9m", "--buzzer")
        player = scene.watch(build, server, "--name", "Ada")
        player.event("tick")
        player.type("buzz")
        server.event("result")
        scene.status(build, server)
        scene.ctl(build, server, "--json", "message", "Hello")
        scene.ctl(build, server, "--json", "start", status=1)
        player.stop()
        server.event("leave", name="Ada")
        printed.append([fields(program) for program in scene.programs[earlier:]
                        if program is not player])
    for old, today in zip(*printed):
        assert old and old <= today, old - today


def test_every_released_flag_is_still_there(scene: Scene) -> None:
    for program in ("roundsync-server", "roundsync-client", "roundsync-ctl"):
        old, today = (set(re.findall(r"--[a-z-]+", scene.run(build / program, "--help")))
                      for build in (OLD, TODAY))
        assert old and old <= today, old - today
