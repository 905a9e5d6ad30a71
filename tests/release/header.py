"""Programs that were written against the first release's header."""
import os
import re

from first import FIRST, OLD, TODAY, with_library, write_match
from programs import ROOT, Scene

CC = os.environ.get("CC", "cc").split()


def test_every_released_number_and_field_is_where_it_was(scene: Scene) -> None:
    header = re.sub(r"/\*.*?\*/", "", (FIRST / "shared/include/roundsync.h").read_text(), flags=re.S)
    values = sorted(set(re.findall(r"\bRS_[A-Z_]+", header)) - {"RS_API", "RS_VERSION"})
    for name, body in re.findall(r"typedef struct (\w+) \{(.*?)\}", header, re.S):
        for field in re.findall(r"(\w+)(?:\[\w+\]|\)\(.*\))?[;,]", body):
            values += [f"offsetof({name}, {field})", f"sizeof(({name} *)0)->{field}"]
    assert len(values) > 300
    lines = "".join(f'printf("{value} %lld\\n", (long long)({value}));\n' for value in values)
    (scene.folder / "layout.c").write_text(
        f"#include <roundsync.h>\n#include <stdio.h>\nint main(void) {{\n{lines}}}\n")
    layouts = []
    for tree in (FIRST, ROOT):
        scene.run(*CC, "-I", tree / "shared/include", "layout.c", "-o", "layout")
        layouts.append(set(scene.run("./layout").splitlines()))
    assert layouts[0] == layouts[1], layouts[0] ^ layouts[1]


def test_every_released_function_is_exported(scene: Scene) -> None:
    old, today = (set(scene.run("nm", "-Dj", "--defined-only", build / "libroundsync.so.1").split())
                  for build in (OLD, TODAY))
    assert "rs_now" in old and old <= today, old - today


def test_an_old_authority_and_replica_play_as_they_did(scene: Scene) -> None:
    program = FIRST / "guarded_authority"
    assert f"{TODAY}/libroundsync.so.1" in scene.run(*with_library(TODAY), "ldd", program)
    old, today = (scene.run(*with_library(build), program).splitlines() for build in (OLD, TODAY))
    assert "replica: Ada is first of 1" in old and "replica: finished begins, round 2" in old
    assert sorted(old) == sorted(today), "\n".join(
        f"{old.count(line)} then, {today.count(line)} today: {line}"
        for line in sorted({*old, *today}) if old.count(line) != today.count(line))


def test_an_old_rs_client_reads_as_it_did(scene: Scene) -> None:
    match = write_match(scene, "hall", "[match]\nstart=ready\nmin_players=2\n[phase a]\nlength=1m")
    old, today = (scene.run(*with_library(build), FIRST / "guarded_client",
                            scene.serve(build, *match).address) for build in (OLD, TODAY))
    assert "1:00 in waiting" in old and old.endswith("ready 1") and today == old


def test_the_old_example_clients_count_down(scene: Scene) -> None:
    match = write_match(scene, "hall", "[match]\nrounds=1\nstart=operator\n[phase play]\nlength=1s")
    server = scene.serve(TODAY, *match)
    clients = [
        scene.start(*with_library(TODAY), "stdbuf", "-oL", FIRST / "example_client", server.address),
        scene.start("/usr/bin/python3", FIRST / "docs/examples/client.py", server.address)]
    for client in clients:
        client.line("^0:01  waiting, round 1$")
    scene.ctl(OLD, server, "start")
    for client in clients:
        assert client.wait() == 0 and client.lines[-1] == "0:00  finished, round 1"


def test_the_old_example_game_is_played(scene: Scene) -> None:
    for server_library, client_library in ((TODAY, TODAY), (TODAY, OLD), (OLD, TODAY)):
        server = scene.start(*with_library(server_library), FIRST / "example_game_server", "0")
        scene.start(*with_library(client_library), FIRST / "example_game_client",
                    server.line(r"^port (\d+)")[1])
    for server, client in zip(scene.programs[::2], scene.programs[1::2]):
        truth = int(server.line(r"^offset (\S+)")[1])
        client.line("^score [1-9]")
        offset, bound = map(int, client.line(r"^offset (\S+) ns, within (\d+)").groups())
        assert abs(offset - truth) <= bound and client.wait() == server.wait() == 0
        assert {"time-out: done", "extra time: done", "play on: done"} <= set(server.lines)


def test_the_old_examples_compile_with_todays_header(scene: Scene) -> None:
    scene.run(*CC, "-std=c11", "-Wall", "-Werror", "-fsyntax-only", "-I", ROOT / "shared/include",
              *(FIRST / "docs/examples").glob("*.c"))
