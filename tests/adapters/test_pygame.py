"""Unmodified pygame scripts, in a real pygame."""

import contextlib
import re
import textwrap
import tomllib

import pytest

from breakplay import init_spec
from breakplay.adapters import open_game
from breakplay.errors import EngineFault, GameError
from breakplay.spec import spec_from_tables
from tests.support import ROOT

pytest.importorskip("pygame")

HEAD = """\
import asyncio, datetime, os, pathlib, pickle, random, shutil, sqlite3, sys, time
import pygame
pygame.init()
screen, clock, log = pygame.display.set_mode((101, 51), pygame.SCALED), pygame.time.Clock(), []
"""
LOOP = """
while True:
    events = pygame.event.get()
    keys = pygame.key.get_pressed()
{}
    pygame.display.flip()
    clock.tick(50)
"""


def opened(folder, setup="", frame=None, *, game=None, restart=False, **options):
    loop = "" if frame is None else LOOP.format(textwrap.indent(textwrap.dedent(frame), "    "))
    (folder / "main.py").write_text(HEAD + textwrap.dedent(setup) + loop, encoding="utf-8")
    options = {"actions": ["none", "a", "space"], "values": {"log": "log"}} | options
    options = {name: value for name, value in options.items() if value is not None}
    table = {"pygame": "main.py", "timeout": 60, **(game or {})}
    table["options"] = {"pygame": options, "bridge": {"restart": restart}}
    tables = {"game": table, "target": {"unwanted": "False", "steps": 40}}
    return contextlib.closing(open_game(spec_from_tables(tables, "test.toml", folder)))


def log_after(game, *actions, seed=0):
    state = game.reset(seed)
    for action in actions:
        state = game.step(action)[0]
    return state["log"]


@pytest.mark.parametrize("restart", [False, True])
def test_each_run_is_a_fresh_start_and_only_its_seed_decides_it(tmp_path, restart):
    (tmp_path / "rules.py").write_text("class Rules:\n    runs = []\n")
    setup = """
        import numpy as np
        from random import randint
        from rules import Rules
        font = pygame.font.Font(None, 20)
        class Dice:
            roll = random.random
        random.seed()
        Rules.runs.append(1)
        pygame.sprite.Sprite.runs = getattr(pygame.sprite.Sprite, "runs", 0) + 1
        log += [len(Rules.runs), pygame.sprite.Sprite.runs, font.size("Wide")[0]]
        log += [randint(0, 10**9), Dice().roll(), random.Random().random(), np.random.rand()]
        log += [np.random.default_rng().random(), time.time(), str(datetime.datetime.now())]
    """
    with opened(tmp_path, setup, "", restart=restart) as game:
        first, other, again = (log_after(game, 0, seed=seed) for seed in (1, 2, 1))
    assert first == again
    assert first[:3] == other[:3] == [1, 1, first[2]]
    assert all(one != two for one, two in zip(first[3:], other[3:], strict=True))


def test_time_is_the_games_own(tmp_path):
    setup = """
        began = time.perf_counter()
        pygame.time.set_timer(pygame.USEREVENT, 70, loops=2)
        beep = pygame.mixer.Sound(buffer=bytes(4 * 4410))
        beep.play().set_endevent(pygame.USEREVENT + 1)
    """
    frame = """
        now = pygame.time.get_ticks()
        log += [[e.type - pygame.USEREVENT, now] for e in events if e.type >= pygame.USEREVENT]
        if keys[pygame.K_a]:
            time.sleep(1000)
            pygame.time.wait(500)
            log += [round(time.perf_counter() - began, 3), pygame.mixer.get_busy()]
    """
    with opened(tmp_path, setup, frame, frames=2) as game:
        assert game.steps_per_second == 25
        log = log_after(game, *[0] * 10, 1)
    assert log[:3] == [[0, 80], [1, 100], [0, 140]]
    assert log[3:5] == [1000.92, False]


def test_keys_and_the_mouse_are_both_events_and_state(tmp_path):
    frame = """
        for e in events:
            if e.type in (pygame.KEYDOWN, pygame.KEYUP):
                log.append([pygame.event.event_name(e.type), pygame.key.name(e.key), e.unicode])
            if e.type in (pygame.MOUSEBUTTONDOWN, pygame.MOUSEMOTION):
                log.append([pygame.event.event_name(e.type), e.pos])
        log.append([keys[pygame.K_a], keys[pygame.K_LEFT], pygame.mouse.get_pressed()[0]])
        screen.set_at(pygame.mouse.get_pos(), "red")
    """
    options = {"keys": ["a", "left", "mouse:left"], "mouse": "point", "actions": None}
    with opened(tmp_path, "", frame, **options) as game:
        moves = ([1, 0, 0], [0, 0]), ([0, 1, 1], [0.5, 0.2])
        log = log_after(game, *({"buttons": b, "axes": a} for b, a in moves))
        assert game.render()[10, 50].tolist() == [255, 0, 0]
    assert log[1:] == [
        *(["KeyDown", "a", "a"], [True, False, False]),
        *(["MouseMotion", [50, 10]], ["KeyUp", "a", "a"], ["MouseButtonDown", [50, 10]]),
        *(["KeyDown", "left", ""], [False, True, True]),
    ]


FRAME = "log.append(int(pygame.key.get_pressed()[pygame.K_a]))"
LOOPS = {
    "asyncio": f"""
        async def main():
            while True:
                pygame.event.pump()
                {FRAME}
                pygame.display.update()
                await asyncio.sleep(0.04)
        asyncio.run(main())""",
    "two updates and no clock": f"""
        while True:
            while pygame.event.poll():
                pass
            {FRAME}
            pygame.display.update(0, 0, 5, 5)
            pygame.display.update(5, 5, 5, 5)""",
    "a title that only reads events": f"""
        while not any(e.type == pygame.KEYDOWN for e in pygame.event.get()):
            pass
        while True:
            pygame.event.get()
            {FRAME}
            pygame.time.delay(20)
            pygame.display.flip()""",
}


@pytest.mark.parametrize(("loop", "rate"), list(zip(LOOPS, (25, 60, 50), strict=True)))
def test_a_step_is_one_frame_of_any_loop(tmp_path, loop, rate):
    with opened(tmp_path, LOOPS[loop], start=["space"]) as game:
        assert game.steps_per_second == rate
        before = len(log_after(game))
        assert log_after(game, 1, 0, 1, 1)[before:] == [1, 0, 1, 1]


def test_values_come_from_locals_globals_and_modules(tmp_path):
    (tmp_path / "world.py").write_text("import enum\nmode = enum.Enum('Mode', 'CALM').CALM\n")
    setup = """
        class Painter:
            def show(self):
                pygame.display.flip()
        class Game:
            def run(self):
                from world import mode as _
                self.hero, foes, ticks = pygame.Rect(1, 2, 3, 4), [{"hp": 7}], 0
                while not any(e.type == pygame.KEYDOWN for e in pygame.event.get()):
                    ticks += 1
                    Painter().show()
                self.hero.x = 99
                pygame.quit()
                sys.exit(1)
        Game().run()
    """
    paths = {"x": "self.hero.x", "box": "self.hero.copy()", "hp": "foes[0]['hp']"}
    paths |= {"foes": "len(foes)", "ticks": "ticks", "mode": "world.mode", "late": "boss.hp"}
    with opened(tmp_path, setup, values=paths, game={"sometimes": ["late"]}) as game:
        start = {"x": 1, "box": [1, 2, 3, 4], "hp": 7, "foes": 1, "ticks": 1, "mode": "CALM"}
        assert game.reset(0) == start
        assert game.step(0) == (start | {"ticks": 2}, 0, False)
        state, _, done = game.step(1)
        assert (state["x"], done) == (99, True)
        assert game.reset(0) == start
    with opened(tmp_path, setup, values=None) as game:
        assert game.reset(0).items() >= {"hero_x": 1, "foes_count": 1, "foes_0_hp": 7}.items()


@pytest.mark.parametrize("restart", [False, True])
def test_saves_are_read_back_within_a_run_and_never_reach_the_disk(tmp_path, restart, monkeypatch):
    (home := tmp_path / "home").mkdir()
    monkeypatch.setenv("HOME", str(home))
    (folder := tmp_path / "game").mkdir()
    (folder / "old").mkdir()
    own = {folder / "best.txt": "5", folder / "old/slot": "kept", home / "save": "100 hours"}
    for file, text in own.items():
        file.write_text(text)
    setup = """
        def look():
            files = sorted(set(os.listdir()) - {"main.py"}), pathlib.Path("best.txt").read_text()
            log.append([*files, os.path.exists(os.path.expanduser("~/save"))])
        look()
    """
    frame = """
        if keys[pygame.K_a]:
            with open("best.txt", "a") as file:
                file.write("0")
            os.makedirs("slots/1")
            pathlib.Path("slots/1/new").write_bytes(pickle.dumps(datetime.datetime.now()))
            os.replace("slots/1/new", "slot")
            pickle.loads(pathlib.Path("slot").read_bytes())
            shutil.rmtree("old")
            sqlite3.connect("scores.db").execute("create table scores (points)")
            pygame.image.save(screen, "shot.png")
            (pathlib.Path.home() / "save").write_text("1 minute")
            look()
    """
    with opened(folder, setup, frame, restart=restart) as game:
        first, again = log_after(game, 1), log_after(game, 1)
    written = ["best.txt", "scores.db", "shot.png", "slot", "slots"]
    assert first == again == [[["best.txt", "old"], "5", False], [written, "50", True]]
    assert {file for file in tmp_path.rglob("*") if file.is_file()} == {*own, folder / "main.py"}
    assert {file: file.read_text() for file in own} == own


def test_an_exception_or_a_signal_is_a_crash_of_its_step(tmp_path):
    frame = """
        if keys[pygame.K_a]:
            random.choice([])
        if keys[pygame.K_SPACE]:
            os.abort()
    """
    with opened(tmp_path, "", frame) as game:
        lines = (tmp_path / "main.py").read_text().splitlines()
        where = f"main.py:{lines.index('        random.choice([])') + 1}"
        for action, expected in ((1, ("IndexError", where)), (2, ("SIGABRT", ""))):
            with pytest.raises(EngineFault) as raised:
                log_after(game, 0, action)
            assert (raised.value.cause, raised.value.where) == expected


@pytest.mark.parametrize(
    ("setup", "options", "said"),
    [
        ("import no_such\n", {}, "does not start (main.py:5): ModuleNotFoundError"),
        ("sys.exit('no level')\n", {}, "main.py ended (no level) before the run had begun"),
        ("", {"values": {"n": "len(lgo)"}}, 'Did you mean "len(log)"?'),
        ("", {"values": {"n": "__import__('os')"}}, "should be a path such as"),
        ("", {"actions": ["lefft"]}, 'pygame has no key "lefft"'),
        ("", {"framse": 2}, 'Did you mean "frames"?'),
    ],
)
def test_a_script_that_cannot_be_driven_names_the_cause(tmp_path, setup, options, said):
    with pytest.raises(GameError, match=re.escape(said)):
        opened(tmp_path, setup, "", **options)


def test_init_finds_the_keys_the_way_past_the_title_and_the_player(tmp_path):
    starter = init_spec(str(ROOT / "examples/pygame/vault.py"), out=tmp_path, steps=5)
    spec = tomllib.loads(starter.file.read_text(encoding="utf-8"))
    options = spec["game"]["options"]["pygame"]
    assert set(options["keys"]) == {"return", "space", "left", "right", "up", "down"}
    assert (options["start"], options["frames"]) == (["return"], 4)
    assert options["values"].items() >= {"x": "player.rect.x", "y": "player.rect.y"}.items()
    assert spec["map"]["position"] == ["x", "y"]
