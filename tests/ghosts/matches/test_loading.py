import contextlib
import math
import struct

import pytest
from hypothesis import given, strategies as st

from breakplay import BreakplayError, Recorder, load_match
from breakplay.ghosts.matches.loading import find_matches
from tests.ghosts.matches.builders import files, plain, record_duel
from tests.support import quick


@pytest.fixture
def folder(tmp_path):
    return record_duel(tmp_path / "duel")


def edit(file, change):
    file.write_bytes(change(file.read_bytes()))


def check_is_start_of(part, whole):
    assert not part.complete
    for track, full in zip(plain(part.tracks), plain(whole.tracks), strict=False):
        for key in ("time", "position", "facing", "keys"):
            assert track[key] == full[key][: len(track[key])]
    assert [e[:5] for e in part.events] == [e[:5] for e in whole.events[: len(part.events)]]


@pytest.mark.parametrize("name", ["game.log", "player-1.plog", "player-2.plog"])
def test_a_file_cut_off_at_any_byte_opens_as_a_true_start_or_is_named(folder, name):
    whole, data = load_match(folder), (folder / name).read_bytes()
    opened = 0
    for size in range(len(data) - 1):
        (folder / name).write_bytes(data[:size])
        try:
            part = load_match(folder)
        except BreakplayError as error:
            assert name in str(error)
            assert size < (data.index(b"0.500000 Shot") + 9 if name == "game.log" else 17)
            continue
        opened += 1
        assert name in part.warnings[0]
        check_is_start_of(part, whole)
    assert opened > len(data) / 2


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        (b"\xff\x00garbage", "expected a time"),
        (b'1.5 Chat {"name": "Bob", "text": "\xff"}', "not JSON in UTF-8"),
        (b'1.5 Score {"killer": "Ann"}', '"victim" of Score must be text'),
        (b'1.5 Impact {"shell": 1, "x": NaN, "y": 0}', '"x" of Impact must be a number'),
        (b'0.5 Won {"name": "Ann"}', "before that of the entry above"),
        (b"999999 End {}", "at most a week"),
        (b'1.5 Host {"name": "x", "seed": 1}', "Host must be the first"),
        (b'1.5 PlayerLeave {"name": "Cy"}', "not in the match"),
        (b'1.5 PlayerJoin {"name": "Ann", "log": "player-3.plog"}', "already in the match"),
        (b'1.5 PlayerJoin {"name": "Cy", "log": "../player-1.plog"}', "one of player-1.plog"),
        (b'1.5 PlayerJoin {"name": "Cy", "log": "player-1.plog"}', "another player"),
        (b'1.5 PlayerJoin {"name": "Cy", "log": "player-3.plog", "first": -1}', "must be 0"),
        (b'1.5 Own {"a": ' + b"[" * 50_000 + b"}", "not JSON"),
        (b"1.5 Own " + b" " * 200_000, "bytes long"),
    ],
    ids=range(14),
)
def test_a_damaged_line_ends_the_match_and_is_named(folder, line, cause):
    whole = load_match(folder)
    edit(folder / "game.log", lambda log: log.replace(b"1.500000", line + b"\n1.500000", 1))
    before, match = files(folder), load_match(folder)
    assert "game.log, line 9: " in match.warnings[0]
    assert cause in match.warnings[0]
    assert (match.seconds, len(match.kills)) == (1, 1)
    check_is_start_of(match, whole)
    assert files(folder) == before


@pytest.mark.parametrize(
    "frame", [(math.nan, 0, 0, 0, 0), (0, 0, 0, math.inf, 0), (0, 0, 0, 0, 32)]
)
def test_an_impossible_frame_ends_the_match(folder, frame):
    bad = struct.pack("<ffffB", *frame)
    edit(folder / "player-2.plog", lambda data: data[: 17 * 20] + bad + data[17 * 21 :])
    match = load_match(folder)
    assert "player-2.plog is damaged at frame 20 (byte 340)" in match.warnings[0]
    assert (match.seconds, match.complete) == (3.5, False)


def test_a_quiet_match_is_told_from_a_log_that_has_lost_its_tail(tmp_path):
    with contextlib.suppress(KeyboardInterrupt), Recorder(tmp_path, host="", seed=0) as recorder:
        recorder.join("a")
        for _ in range(64 * 30 + 5):
            recorder.frame("a", 0, 0, 0, 0)
            recorder.tick()
        raise KeyboardInterrupt
    match = load_match(tmp_path)
    assert (match.seconds, len(match.events)) == (30 + 5 / 64, 1)
    edit(tmp_path / "game.log", lambda log: b"".join(log.splitlines(keepends=True)[:4]))
    match = load_match(tmp_path)
    assert (match.seconds, "game.log is cut off" in match.warnings[0]) == (3, True)


def test_one_changed_bit_is_noticed(folder):
    edit(folder / "player-1.plog", lambda data: data[:85] + b"\1" + data[86:])
    match = load_match(folder)
    assert "player-1.plog does not fit its checksum" in match.warnings[0]
    assert (match.seconds, match.complete) == (4, False)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("header.json", None, "header.json is missing"),
        ("header.json", '{\n"format": ', "header.json, line 2: not JSON"),
        ("header.json", '{"format": "breakplay-match", "version": 2}', "version 1 .* not 2"),
        ("header.json", '{"format": "breakplay-match", "version": 1, "rate": NaN}', '"rate"'),
        ("header.json", "[" * 100_000, "not JSON"),
        ("player-2.plog", None, "player-2.plog is missing"),
        ("game.log", "", "game.log is empty"),
        ("game.log", "0 End {}\n", "game.log, line 1: Host must be the first"),
    ],
    ids=range(8),
)
def test_what_cannot_open_says_why(folder, name, content, message):
    (folder / name).unlink()
    if content is not None:
        (folder / name).write_text(content)
    with pytest.raises(BreakplayError, match=message):
        load_match(folder)


@quick
@given(st.data())
def test_no_damage_gives_a_traceback(tmp_path_factory, data):
    folder = record_duel(tmp_path_factory.mktemp("damage"))
    name, old = data.draw(st.sampled_from(sorted(files(folder).items())))
    at = data.draw(st.integers(0, len(old) - 1))
    new = data.draw(st.binary(max_size=4) | st.sampled_from([b"9", b"-", b"\n", b'"', b"e99"]))
    (folder / name).write_bytes(old[:at] + new + old[at + data.draw(st.integers(0, 3)) :])
    with contextlib.suppress(BreakplayError):
        match = load_match(folder)
        assert match.complete != bool(match.warnings)
        assert all(len(t.time) and t.time[-1] < match.seconds for t in match.tracks)


def test_a_match_that_has_only_begun_opens(tmp_path):
    with Recorder(tmp_path, host="test", seed=0):
        match = load_match(tmp_path)
    assert (match.seconds, match.tracks, match.complete) == (0, (), False)


def test_an_engines_own_entries_become_events(folder):
    own = b'1.25 Pickup {"name": "Ann", "text": "armour", "more": 1}\n1.500000'
    edit(folder / "game.log", lambda log: log.replace(b"1.500000", own, 1))
    assert (1.25, "pickup", "Ann", None, "armour", (10, 2, 0), None) in load_match(folder).events


def test_finding_matches(tmp_path, folder):
    nested = record_duel(tmp_path / "a" / "b")
    record_duel(tmp_path / ".hidden")
    (tmp_path / "csv").mkdir()
    (tmp_path / "csv" / "Tracks.CSV.gz").touch()
    (tmp_path / "empty").mkdir()
    assert find_matches([folder / "game.log", tmp_path]) == [folder, nested, tmp_path / "csv"]
    with pytest.raises(BreakplayError, match="There is no match in"):
        find_matches([folder, tmp_path / "empty"])
    with pytest.raises(BreakplayError, match="does not exist"):
        find_matches([tmp_path / "nowhere"])
    with pytest.raises(BreakplayError, match=r"is not a match.*Did you mean"):
        load_match(tmp_path / "a")
