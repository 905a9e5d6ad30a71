"""The first release's files, opened by today's programs."""
import signal

from first import OLD, TODAY, agree, names, preset
from programs import Scene, eventually


def test_the_old_presets_describe_the_same_matches(scene: Scene) -> None:
    """What today's server prints of each is a match file, which the old server reads alike."""
    for name in ("arena", "climbing", "quiz", "tournament"):
        (scene.folder / "again.ini").write_text(
            scene.run(TODAY / "roundsync-server", "--check", *preset(name)))
        then = scene.run(OLD / "roundsync-server", "--check", *preset(name))
        assert "length" in then
        assert scene.run(OLD / "roundsync-server", "--check", "--config", "again.ini") == then


def test_a_key_from_either_release_serves_the_other(scene: Scene) -> None:
    for makes, uses in ((OLD, TODAY), (TODAY, OLD)):
        key = scene.folder / f"{len(scene.programs)}.key"
        scene.serve(makes, "--key", key).stop()
        made = key.read_bytes()
        server = scene.serve(uses, "--key", key)
        for build in (OLD, TODAY):
            scene.ctl(build, server, "--key", key, "pause")
        assert key.read_bytes() == made


def test_todays_server_takes_over_from_the_old_in_mid_match(scene: Scene) -> None:
    options = (*preset("quiz"), *preset("tournament"), "--state", "evening.state")
    server = scene.serve(OLD, *options)
    ada = scene.watch(OLD, server, "--name", "Ada")
    for words in ("start", "add 3m", "next", "add -1m"):
        scene.ctl(OLD, server, "--room", "tournament", *words.split())
    for words in ("start", "next", "add 10m"):
        scene.ctl(OLD, server, *words.split())
    ada.event("tick", phase="question")
    ada.type("buzz")
    server.event("result")
    scene.ctl(OLD, server, "message", "決勝")
    scene.ctl(OLD, server, "pause")
    eventually(lambda: bool(scene.status(OLD, server)["paused"]), "the pause")
    before = [scene.status(OLD, server, "--room", room) for room in ("quiz", "tournament")]
    assert [(room["phase"], room["state"]) for room in before] == [
        ("question", "paused"), ("pairings", "running")]
    server.stop(signal.SIGKILL)

    server = scene.serve(TODAY, *options, port=server.address.split(":")[1])
    server.event("restored", paused=False)
    for room in before:
        assert agree(room, scene.status(TODAY, server, "--room", room["room"]))
    newcomer = scene.watch(TODAY, server)
    assert names(newcomer.event("result")) == ["Ada"]
    newcomer.unread = 0
    newcomer.event("message", text="決勝")
    ada.skip()
    scene.ctl(OLD, server, "resume")
    ada.event("tick", phase="question", state="running", status="synced")
