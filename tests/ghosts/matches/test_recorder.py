import math
import os
import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st

from breakplay import BreakplayError, Recorder, load_match
from breakplay.ghosts.matches.model import Shell
from tests.ghosts.matches.builders import blocks, files, from_docs, plain, record_duel
from tests.support import ROOT, quick

FIXTURE = ROOT / "tests" / "fixtures" / "match-v1"


@pytest.fixture
def recorder(tmp_path):
    with Recorder(tmp_path, host="test", seed=0, rate=4) as recorder:
        yield recorder


def finish(recorder):
    recorder.close()
    match = load_match(recorder.folder)
    assert match.complete
    return match


def test_version_1_still_opens():
    match = load_match(FIXTURE)
    assert (match.seconds, match.seed, match.rate, match.complete) == (4, 7, 8, True)
    assert (match.game, match.settings, match.walls) == ("duel", {"map": "yard"}, ((0, 0, 40, 1),))
    ann, bob, again = match.tracks
    assert ann.position[5].tolist() == [5, 2, 0]
    assert (ann.time[5], ann.heading[5], ann.facing[5], ann.keys[5]) == (5 / 8, 10, 20, 5)
    assert np.flatnonzero(~bob.alive).tolist() == [8, 9, 10, 11]
    assert np.flatnonzero(bob.cut).tolist() == [0, 12]
    assert (again.player, again.time[0], again.position[0, 0]) == ("Bob", 3, 24)
    assert match.kills == ((1, "kill", "Ann", "Bob", "", (8, 2, 0), (8, 10, 0)),)
    assert match.shells == (Shell("Ann", 0.5, 1, (4, 2.5, 0), (8, 9.5, 0)),)
    assert [event.text for event in match.events if event.kind == "chat"] == ["zażółć"]


def test_the_recorder_writes_version_1(tmp_path):
    assert files(record_duel(tmp_path)) == files(FIXTURE)


def test_five_players_for_25_minutes_are_the_papers_size_and_the_docs_reader_agrees(tmp_path):
    ticks, random = 25 * 60 * 64, np.random.default_rng(0)
    poses = random.uniform(0, 360, (ticks, 5, 4)).astype(np.float32)
    keys = random.integers(0, 32, (ticks, 5))
    with Recorder(tmp_path, host="test", seed=0) as recorder:
        for name in "abcde":
            recorder.join(name)
        for pose, held in zip(poses, keys, strict=True):
            for name, values, bits in zip("abcde", pose.tolist(), held.tolist(), strict=True):
                recorder.frame(name, *values, bits)
            recorder.tick()
    assert sum(file.stat().st_size for file in tmp_path.glob("*.plog")) == 8_160_000

    read = from_docs("formats.md", "frames")(tmp_path)
    by_docs = np.fromiter((row[1:] for row in read), np.dtype((float, 6))).reshape(5, ticks, 6)
    for seat, track in enumerate(load_match(tmp_path).tracks):
        given = np.column_stack([np.arange(ticks) / 64, poses[:, seat], keys[:, seat]])
        loaded = [track.time, track.position[:, :2], track.heading, track.facing, track.keys]
        assert np.array_equal(by_docs[seat], given)
        assert np.array_equal(np.column_stack(loaded), given)


def test_the_docs_example_runs_and_its_files_are_enough_for_another_engine(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = {}
    exec(blocks("recording.md", "python")[0], names)
    assert (names["match"].seconds, names["match"].kills[0].actor_at) == (10, (5, 0, 0))
    folder = tmp_path / "matches" / "first"
    (folder / "header.json").write_text(blocks("formats.md", "json")[0])
    [log] = [block for block in blocks("formats.md", "") if " Host " in block]
    (folder / "game.log").write_bytes(log.replace("\n", "\r\n").encode("utf-8-sig"))
    assert plain(load_match(folder).tracks) == plain(names["match"].tracks)


@settings(quick, max_examples=80)
@given(
    st.lists(st.tuples(st.sampled_from(["seat", "frame", "frame", "tick"]), st.sampled_from("ab"))),
    st.sampled_from([0.5, 3, 59.94, 10_000]),
)
def test_any_order_of_calls_reads_back_as_the_rules_say(tmp_path_factory, calls, rate):
    folder = tmp_path_factory.mktemp("calls")
    present, expected, tick = {}, [], 0
    with Recorder(folder, host="test", seed=0, rate=rate) as recorder:
        for number, (call, name) in enumerate([*calls, ("tick", "")]):
            if call == "tick":
                expected += [(who, tick / rate, x) for who, x in present.items() if x is not None]
                tick += 1
                recorder.tick()
            elif call == "frame" and name in present:
                present[name] = number
                recorder.frame(name, number, 0, 0, 0)
            elif name in present:
                del present[name]
                recorder.leave(name)
            else:
                present[name] = None
                recorder.join(name)
    match = load_match(folder)
    assert match.complete
    loaded = [
        (track.player, *sample)
        for track in match.tracks
        for sample in zip(track.time, track.position[:, 0], strict=True)
    ]
    by_docs = [row[:3] for row in from_docs("formats.md", "frames")(folder)]
    assert sorted(loaded) == sorted(by_docs) == sorted(expected)


def test_a_missed_frame_holds_no_keys_and_close_ends_the_last_tick(recorder):
    recorder.join("a")
    recorder.frame("a", 1, 2, 3, 4, keys=0xFF)
    recorder.tick()
    recorder.tick()
    recorder.frame("a", np.float32(5), 2, 3, 4, keys=np.uint8(2))
    [track] = finish(recorder).tracks
    assert (track.position[:, 0].tolist(), track.keys.tolist()) == ([1, 1, 5], [31, 0, 2])


def test_who_is_alive_and_how_deaths_are_classed(recorder):
    for name, team in (("never", "red"), ("late", "red"), ("instant", None)):
        recorder.join(name, team=team, bot=True)
    for tick in range(5):
        if tick == 1:
            recorder.spawn("late")
        if tick == 2:
            recorder.score("late", "instant")
            recorder.spawn("instant")
        if tick == 3:
            recorder.score("late", "never")
        if tick == 4:
            recorder.score(None, "late")
        for name in ("never", "late", "instant"):
            recorder.frame(name, tick, 0, 0, 0)
        recorder.tick()
    match = finish(recorder)
    assert [t.alive.tolist() for t in match.tracks] == [[1, 1, 1, 0, 0], [0, 1, 1, 1, 0], [1] * 5]
    deaths = [(e.kind, e.victim_at[0]) for e in match.events if e.victim]
    assert deaths == [("kill", 1), ("teamkill", 3), ("suicide", 4)]
    assert match.bot_played


HOSTILE = [
    'x"}\n1.0 Score {"killer": "a", "victim": "b"}\n2.0 End {}',
    "a\r9 End {}\u20289 End {}\x859 End {}",
    "../../escape",
    "C:\\con",
    "<script>alert(1)</script>",
    "\0\x1b[2J",
    "game.log",
]


@settings(quick, max_examples=40)
@given(
    st.lists(st.sampled_from(HOSTILE) | st.text(min_size=1), min_size=2, max_size=2, unique=True)
)
def test_a_name_forges_no_entry_and_names_no_file(tmp_path_factory, names):
    parent = tmp_path_factory.mktemp("names")
    folder = record_duel(parent / "match", names=names)
    assert list(parent.iterdir()) == [folder]
    assert files(folder).keys() == files(FIXTURE).keys()
    entries = [
        [line.split()[:2] for line in (one / "game.log").read_text("utf-8").splitlines()]
        for one in (folder, FIXTURE)
    ]
    assert entries[0] == entries[1]
    assert load_match(folder).players == tuple(names)


def test_chat_is_text_that_any_page_can_hold(recorder):
    recorder.join("a")
    recorder.frame("a", 0, 0, 0, 0)
    for text in (*HOSTILE, "\ud800", "x" * 100_000):
        recorder.chat("a", text)
    said = [event.text for event in finish(recorder).events if event.kind == "chat"]
    assert said == [*HOSTILE, "\\ud800", "x" * 2000]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (("frame", "Anna", 0, 0, 0, 0), 'not in the match: call join first. Did you mean "Ann"'),
        (("frame", "Ann", math.nan, 0, 0, 0), "four finite numbers"),
        (("frame", "Ann", 1e300, 0, 0, 0), "four finite numbers"),
        (("frame", "Ann", "1", 0, 0, 0), "four finite numbers"),
        (("score", "Ann", "Bob"), '"Bob" is not in the match'),
        (("leave", "Bob"), '"Bob" is not in the match'),
        (("join", "Ann"), "already joined"),
        (("join", ""), "1 to 200 characters"),
        (("shot", "Ann", 1, math.inf, 0), "finite place"),
        (("shot", "Ann", 1, 1e300, 0), "finite place"),
        (("impact", "one", 0, 0), "whole number"),
    ],
)
def test_a_bad_call_is_refused_and_the_match_goes_on(recorder, call, message):
    recorder.join("Ann")
    with pytest.raises(BreakplayError, match=message):
        getattr(recorder, call[0])(*call[1:])
    recorder.frame("Ann", 0, 0, 0, 0)
    assert [event.kind for event in finish(recorder).events] == ["join"]


@pytest.mark.parametrize(
    "options",
    [{"rate": 0}, {"seed": 1.5}, {"settings": {"a": {1}}}, {"walls": [(0, 0, 1)]}, {"game": 3}],
)
def test_a_bad_header_makes_no_folder(tmp_path, options):
    with pytest.raises(BreakplayError, match=next(iter(options))):
        Recorder(tmp_path / "match", **{"host": "test", "seed": 0} | options)
    assert not list(tmp_path.iterdir())


def test_a_match_is_never_overwritten_or_added_to(recorder):
    recorder.close()
    before = files(recorder.folder)
    with pytest.raises(BreakplayError, match="already holds a match"):
        Recorder(recorder.folder, host="other", seed=1)
    with pytest.raises(BreakplayError, match="is closed"):
        recorder.join("late")
    assert files(recorder.folder) == before


def test_an_exception_keeps_every_tick(tmp_path):
    with pytest.raises(ZeroDivisionError), Recorder(tmp_path, host="test", seed=0) as recorder:
        recorder.join("a")
        for tick in range(100):
            recorder.frame("a", 1 / (70 - tick), 0, 0, 0)
            recorder.tick()
    match = load_match(tmp_path)
    assert (len(match.tracks[0].time), match.complete) == (70, False)


GAME = """
import itertools, sys
from breakplay import BreakplayError, Recorder
{prepare}
try:
    with Recorder(sys.argv[1], host="test", seed=0) as recorder:
        recorder.join("a"), recorder.join("b")
        for tick in itertools.count():
            if tick % 50 == 49:
                recorder.score("a", "b"), recorder.spawn("b")
            recorder.frame("a", tick, 0, 0, 0), recorder.frame("b", tick, 1, 0, 0)
            recorder.tick()
            print(tick, flush=True)
except BreakplayError as error:
    sys.exit(str(error))
"""


def play(folder, prepare=""):
    command = [sys.executable, "-B", "-c", GAME.format(prepare=prepare), folder]
    return subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def check_up_to_last_second(folder, played):
    match = load_match(folder)
    ticks = round(match.seconds * 64)
    assert not match.complete
    assert "no End entry" in match.warnings[0]
    assert int(played.split()[-1]) - ticks < 64
    assert [track.position[:, 0].tolist() for track in match.tracks] == [list(range(ticks))] * 2
    assert len(match.kills) in (ticks // 50, (ticks + 1) // 50)


@pytest.mark.parametrize("ticks", [100, 1500])
def test_kill_9_loses_less_than_a_second(tmp_path, ticks):
    with play(tmp_path) as game:
        played = "".join(game.stdout.readline() for _ in range(ticks))
        game.kill()
        check_up_to_last_second(tmp_path, played + game.stdout.read())


@pytest.mark.skipif(os.name != "posix", reason="needs a limit on file size")
def test_a_full_disk_is_named_and_what_was_written_opens(tmp_path):
    limit = "import resource; resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))"
    played, error = play(tmp_path, limit).communicate()
    assert error == f"Cannot record in {tmp_path}: File too large.\n"
    check_up_to_last_second(tmp_path, played)
