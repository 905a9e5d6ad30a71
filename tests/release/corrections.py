"""A first-release screen follows what its release could not do: corrections, and edits."""
import signal
import time

from first import OLD, TODAY, agree, names, write_match
from programs import Program, Scene, eventually

FOLLOWS_WITHIN = 3
MATCH = """[match]
rounds = 3
[phase play]
length = 50m
buzzer = yes
[phase rest]
length = 10m
between = yes
"""


class Hall:
    """Today's server, with a first-release screen in each room."""

    def __init__(self, scene: Scene, *rooms: str) -> None:
        self.scene = scene
        self.server = scene.serve(
            TODAY, *(word for room in rooms for word in write_match(scene, room, MATCH)))
        self.screens = {room: scene.watch(OLD, self.server, "--room", room) for room in rooms}
        for screen in self.screens.values():
            screen.event("tick", phase="play")

    def give(self, words: str, by: str = "today") -> float:
        self.scene.ctl(TODAY if by == "today" else OLD, self.server, *words.split())
        return time.monotonic()

    def follows(self, words: str, by: str = "today", **shown: object) -> None:
        """Each screen soon shows that, from the same plan as the server's."""
        for screen in self.screens.values():
            screen.skip()
        given = self.give(words, by)
        ticks = {room: screen.event("tick", **shown) for room, screen in self.screens.items()}
        assert time.monotonic() - given < FOLLOWS_WITHIN, words
        for room, tick in ticks.items():
            eventually(lambda: agree(tick, self.scene.status(OLD, self.server, "--room", room)),
                       f"the old ctl to agree after {words}")

    def reads(self, words: str, terminal: Program, pattern: str) -> None:
        """For what only a terminal shows: labels, and the number of rounds."""
        given = self.give(words)
        terminal.line(pattern)
        assert time.monotonic() - given < FOLLOWS_WITHIN, words

    def terminal(self) -> Program:
        terminal = self.scene.start(OLD / "roundsync-client", self.server.address, "--output",
                                    "terminal")
        terminal.line("Play · Round 1 of 3")
        return terminal


def test_an_old_screen_follows_set_goto_back_finish_and_undo(scene: Scene) -> None:
    hall = Hall(scene, "main")
    hall.follows("pause", by="old", state="paused")
    hall.follows("set 2h", display="2:00:00")
    hall.follows("goto 2 rest", phase="rest", round=2, display="10:00")
    hall.follows("back", phase="play", round=2, display="50:00")
    hall.follows("finish", state="finished", round=2)
    hall.follows("undo", phase="play", round=2, state="paused")
    hall.follows("undo", phase="rest", round=2)
    hall.follows("goto 1", phase="play", round=1)
    hall.follows("resume", by="old", state="running")


def test_an_old_screen_follows_a_change_of_rounds(scene: Scene) -> None:
    hall = Hall(scene, "main")
    terminal = hall.terminal()
    hall.reads("rounds 6", terminal, "Play · Round 1 of 6")
    hall.follows("goto 5", round=5)
    hall.reads("rounds 5", terminal, "Play · Round 5 of 5")
    hall.follows("next", by="old", state="finished", round=5)


def test_an_old_screen_follows_a_time_out(scene: Scene) -> None:
    hall = Hall(scene, "main")
    hall.follows("pause 10m", state="paused")
    hall.follows("resume", by="old", state="running")
    hall.give("pause 1s")
    hall.screens["main"].event("tick", state="paused")
    assert agree(hall.screens["main"].event("tick", state="running"),
                 eventually(lambda: not (now := scene.status(OLD, hall.server))["paused"] and now
                            or None, "the time-out to end"))


def test_old_screens_follow_a_command_to_all_rooms(scene: Scene) -> None:
    hall = Hall(scene, "left", "right")
    hall.follows("--all-rooms goto 2", round=2)
    hall.follows("--all-rooms pause", state="paused")
    hall.follows("--all-rooms set 7m", display="7:00")


def test_old_players_follow_a_reopened_buzzer(scene: Scene) -> None:
    hall = Hall(scene, "main")
    screen = hall.screens["main"]
    ada, bo = (scene.watch(OLD, hall.server, "--name", name) for name in ("Ada", "Bo"))
    for player, ranking in ((ada, ["Ada"]), (bo, ["Ada", "Bo"])):
        player.event("tick")
        player.type("buzz")
        assert names(screen.event("result")) == ranking
    given = hall.give("reopen")

    def bo_is_ranked_alone() -> bool:
        ada.type("buzz")
        bo.type("buzz")
        time.sleep(0.2)
        return any('"result"' in line and '"Bo"' in line and '"Ada"' not in line
                   for line in screen.lines)
    eventually(bo_is_ranked_alone, "a new ranking")
    assert time.monotonic() - given < FOLLOWS_WITHIN + 0.5  # a ranking waits that long for rivals


def test_an_old_screen_follows_an_edit(scene: Scene) -> None:
    hall = Hall(scene, "main")
    terminal = hall.terminal()
    before = hall.screens["main"].event("tick")
    edited = MATCH.replace("[phase play]", "[phase seating]\nlength=1m\n[phase play]\nlabel=Swiss")
    write_match(scene, "main", edited.replace("10m", "4m").replace("50m", "45m"))
    hall.reads("reload", terminal, "Swiss · Round 1 of 3")
    hall.screens["main"].skip()
    assert agree(before, hall.screens["main"].event("tick"))
    hall.follows("pause", by="old", state="paused")
    hall.follows("next", by="old", phase="rest", display="4:00")

    write_match(scene, "main", edited.replace("10m", "4m\nlabel=Lunch"))
    hall.server.process.send_signal(signal.SIGHUP)
    terminal.line("4:00 .*Lunch")
    hall.follows("next", by="old", phase="seating", round=2, display="1:00")


def test_an_old_screen_is_told_that_its_room_has_closed(scene: Scene) -> None:
    for room in ("left", "right"):
        write_match(scene, room, MATCH)
    server = scene.serve(TODAY, "--config", scene.folder)
    screen = scene.watch(OLD, server, "--room", "right")
    screen.event("tick")
    (scene.folder / "right.ini").unlink()
    scene.ctl(TODAY, server, "reload")
    assert screen.wait() == 1 and "room" in screen.lines[-1]


def test_todays_ctl_says_what_the_old_server_lacks(scene: Scene) -> None:
    server = scene.serve(OLD, *write_match(scene, "main", MATCH))
    before = scene.status(TODAY, server)
    for words in ("set 1m", "goto 2", "back", "undo", "finish", "rounds 6", "pause 1m", "reopen",
                  "reload", "rooms", "--all-rooms pause"):
        said = scene.ctl(TODAY, server, *words.split(), status=1)
        assert "the server is too old to" in said, f"{words}: {said}"
    assert agree(before, scene.status(TODAY, server))
    assert not any('"dropped"' in line or '"command"' in line for line in server.lines)
