import contextlib
import csv
import gzip
import io
import math
import random
import re

import numpy as np
import pytest
from hypothesis import given, strategies as st

from breakplay import BreakplayError, load_match
from breakplay.ghosts.matches.telemetry import table
from tests.ghosts.matches.builders import blocks, plain
from tests.support import ROOT, quick

TRACKS = """time,player,team,x,y,z,facing,alive
0,Zoë,red,1234.5,-2.25,10,90,1
0,bob,blue,0,0,0,270.5,1
0.5,Zoë,red,1240,-2.25,10,90,1
0.75,bob,blue,3,0,0,270.5,1
1.125,Zoë,red,1250,-2.25,10,90,1
1.125,bob,blue,6,0,0,270.5,0
1.5,bob,blue,50,0,0,0,1
1.5,Zoë,red,1255,-2.25,10,90,1
"""
EVENTS = """time,kind,actor,victim,weapon,actor_x,actor_y,actor_z
0,spawn,Zoë,,,,,
0,spawn,bob,,,,,
0.25,shot,bob,,,,,
1.125,shot,Zoë,,,,,
1.125,shot,bob,,,,,
1.125,kill,Zoë,bob,rocket,1250.5,-2,11
1.5,spawn,bob,,,,,
"""
NO_EVENTS = "time,kind,actor,victim\n"


@pytest.fixture
def load(tmp_path):
    return lambda *arguments, **keys: load_from(tmp_path, *arguments, **keys)


def load_from(folder, tracks=TRACKS, events=EVENTS, columns=""):
    for name, data in (("tracks.csv", tracks), ("events.csv", events), ("columns.toml", columns)):
        (folder / name).write_bytes(data.encode() if isinstance(data, str) else data)
    return load_match(folder)


def rewrite(text, change=lambda rows: rows, **dialect):
    out = io.StringIO()
    csv.writer(out, **dialect).writerows(change(list(csv.reader(text.splitlines()))))
    return out.getvalue()


def commas(rows):
    return [[cell.replace(".", ",") for cell in row] for row in rows]


def shuffled(rows, seed=0):
    return [rows[0], *random.Random(seed).sample(rows[1:], len(rows) - 1)]


def timed(spell):
    return lambda text: re.sub(r"(?m)^[\d.]+", lambda found: spell(float(found[0])), text)


def walk(times, player="a", facing=""):
    return "".join(f"{time},{player},{step},0{facing}\n" for step, time in enumerate(times))


def test_the_clean_file(load):
    match = load()
    zoe, bob = match.tracks
    assert (match.seconds, match.complete, match.warnings) == (1.5, True, ())
    assert (zoe.player, zoe.team, zoe.position[0].tolist()) == ("Zoë", "red", [1234.5, -2.25, 10])
    assert (bob.time.tolist(), bob.facing[0]) == ([0, 0.75, 1.125, 1.5], 270.5)
    assert (bob.alive.tolist(), bob.cut.tolist()) == ([1, 1, 0, 1], [1, 0, 0, 1])
    assert match.kills == ((1.125, "kill", "Zoë", "bob", "rocket", (1250.5, -2, 11), (6, 0, 0)),)
    assert match.events[2].actor_at == (1, 0, 0)


SAVED = {
    **{f"separator {s!r}": lambda text, s=s: text.replace(",", s) for s in (";", "\t", "|", ", ")},
    "spaces": lambda text: rewrite(text, delimiter=" ", quoting=csv.QUOTE_ALL),
    "decimal commas": lambda text: rewrite(text, commas, delimiter=";"),
    "quoted decimal commas": lambda text: rewrite(text, commas),
    "thousands commas": lambda text: re.sub(r",1(2\d\d(\.5)?)", r',"1,\1"', text),
    "thousands points": lambda text: rewrite(text, commas, delimiter=";").replace(";12", ";1.2"),
    "thousands spaces": lambda text: text.replace(",12", ",1\xa02"),
    "minus sign": lambda text: text.replace("-", "\u2212"),
    "bom": lambda text: text.encode("utf-8-sig"),
    "utf-16": lambda text: text.replace(",", "\t").encode("utf-16"),
    "gzip": lambda text: gzip.compress(text.encode()),
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "cr": lambda text: text.replace("\n", "\r"),
    "no last line end": str.rstrip,
    "header": lambda text: text.replace("time,", " TIME (s) ,").replace("actor_", "Actor "),
    "column order": lambda text: rewrite(text, lambda rows: [row[::-1] for row in rows]),
    "blank rows": lambda text: "\n" + text.replace("\n", "\n\n,,,\n  \n# note\n"),
    "title": lambda text: 'sep=,\n"Friday; time, player, and x\nTime: 12:00\n\n' + text,
    "unsorted": lambda text: rewrite(text, shuffled),
    "trimmed": lambda text: re.sub(r",+\n", "\n", text),
    "trailing separator": lambda text: text.replace("\n", ",\n"),
    "joined": lambda text: text + text.partition("\n")[0],
    "na": lambda text: text.replace(",,,,,", ",NA,,NaN,null,n/a"),
    "words": lambda text: text.replace(",1\n", ",TRUE\n").replace("kill", "Kill"),
    "decomposed": lambda text: text.replace("ë", "e\u0308", 1),
    "epoch": timed(lambda time: repr(1_700_000_000.1 + time)),
    "epoch ms": lambda text: timed(lambda time: f"{1.7e12 + time * 1000:.0f}")(text).replace(
        "time", "time_ms"
    ),
    "clock": timed(lambda time: f"1:59:{time:06.3f}"),
    "dates": timed(lambda time: f"2024-05-01T12:03:{time:06.3f}Z"),
}


@pytest.mark.parametrize("save", SAVED.values(), ids=SAVED)
def test_however_it_is_saved_it_is_the_same_match(load, save):
    assert plain(load(save(TRACKS), save(EVENTS))) == plain(load())


@quick
@given(st.data())
def test_numbers_in_either_notation_are_read_right_or_refused(tmp_path_factory, data):
    numbers = data.draw(st.lists(st.integers(-(10**7), 10**7), min_size=1, max_size=3))
    digits, grouping = data.draw(st.integers(1, 4)), data.draw(st.sampled_from(["", ","]))
    swap = data.draw(st.sampled_from([{}, str.maketrans(".,", ",.")]))
    cells = [f"{n / 10**digits:{grouping}.{digits}f}".translate(swap) for n in numbers]
    tracks = "time;player;x;y\n" + "".join(f"{t};a;{x};0\n" for t, x in enumerate(cells))
    try:
        [track] = load_from(tmp_path_factory.mktemp("numbers"), tracks, NO_EVENTS).tracks
    except BreakplayError as error:
        assert "could mark decimals or thousands" in str(error)
        assert all(re.fullmatch(r"-?[1-9]\d{0,2},\d{3}", cell) for cell in cells)
    else:
        assert track.position[:, 0] == pytest.approx([n / 10**digits for n in numbers])


def test_the_tracks_or_the_user_settle_a_doubtful_comma(load):
    tracks, events = rewrite(TRACKS, commas, delimiter=";"), "time;kind;actor\n1,125;shot;bob\n"
    assert load(tracks, events).events[0].time == 1.125
    for mark, x in ((",", 1.25), (".", 1250)):
        match = load("time;player;x;y\n0;a;1,250;0", NO_EVENTS, f'decimal = "{mark}"')
        assert match.tracks[0].position[0, 0] == x


def test_the_docs_examples(load, tmp_path):
    assert load(*blocks("telemetry.md", "csv")).kills[0].victim_at == (0, 48, 0)
    tracks = f"timestamp;user_id;pos_x;pos_y;pos_z;yaw\n500;Zoë;100;200;300;{math.pi / 6}\n"
    tracks += "20500;Zoë;100;200;300;0\n"
    events = "timestamp;event;instigator;target;actor_x;actor_y;actor_z\n"
    events += "1500;FRAG;world;Zoë;100;200;300\n"
    tracks, events = (text.replace(".", ",").encode("cp1252") for text in (tracks, events))
    match = load(tracks, events, blocks("telemetry.md", "toml")[0])
    [track] = match.tracks
    assert (track.position[0].tolist(), track.facing[0], match.seconds) == ([1, 3, 2], 60, 20)
    assert match.kills == ((1, "kill", None, "Zoë", "", (1, 3, 2), (1, 3, 2)),)
    moved = (tmp_path / "columns.toml").rename(tmp_path / "studio.toml")
    assert plain(load_match(tmp_path, columns=moved)) == plain(match)


def test_a_flat_game_with_only_the_required_columns(load):
    tracks = "time,player,x,y\n0,1,0,0\n1,1,0,1\n2,1,0,1\n3,1,-1,1\n0,#2,5,5\n"
    match = load(tracks, "actor,time,kind,victim,a,b,c,d,e\n#2,1,kill,1.0\n,3,spawn\n1,3,spawn\n")
    track = match.tracks[1]
    assert (track.facing[1:3].tolist(), track.team) == ([90, 90], None)
    assert (track.alive.tolist(), track.position[:, 2].any()) == ([1, 0, 0, 1], False)
    assert match.kills[0][2:4] == ("#2", "1")


def test_players_come_and_go(load):
    tracks = "time,player,x,y,team\n" + walk([0, 1, 2, 3], "left", ",red")
    tracks += walk([0, 0.1, 0.2, 9, 9.1], "silent", ",") + "0,turned,0,0,red\n1,turned,0,0,blue\n"
    events = NO_EVENTS + "1,leave,left\n"
    stays = [(t.player, t.time[0], t.time[-1], t.team) for t in load(tracks, events).tracks]
    assert sorted(stays) == [
        ("left", 0, 1, "red"),
        ("left", 2, 3, "red"),
        ("silent", 0, 0.2, None),
        ("silent", 9, 9.1, None),
        ("turned", 0, 0, "red"),
        ("turned", 1, 1, "blue"),
    ]
    assert len(load(tracks, events, "gap = 10").tracks) == 5


def test_teleports_are_cut_whether_or_not_they_are_listed(load):
    tracks = "time,player,x,y\n" + "".join(f"{t},a,{t + 500 * (t > 20)},0\n" for t in range(40))
    for listed in ("", "20.5,jump_cut,a\n"):
        match = load(tracks, NO_EVENTS + listed + "20.25,shot,a\n")
        assert np.flatnonzero(match.tracks[0].cut).tolist() == [0, 21]
        assert [event.actor_at[0] for event in match.events] == [20, 521][: len(match.events)]


def test_the_dead_need_no_rows(load):
    tracks = "time,player,x,y\n" + walk([0, 0.1, 0.2, 0.3, 3, 3.1])
    [track] = load(tracks, NO_EVENTS + "0.35,suicide,a\n3,spawn,a\n").tracks
    assert (track.time[4], track.position[4, 0]) == (0.35, 3)
    assert (track.alive.tolist(), track.cut[5]) == ([1, 1, 1, 1, 0, 1, 1], True)


def test_a_repeated_sample_counts_once(load):
    assert plain(load(TRACKS + TRACKS)) == plain(load())


@pytest.mark.parametrize(
    ("tracks", "events", "warning"),
    [
        (TRACKS + "1,bob,blue,,,,,0\n", EVENTS, "tracks.csv, line 10: left out because it has no"),
        (TRACKS, EVENTS + EVENTS.splitlines()[6], "line 9: left out because it repeats a death"),
        (TRACKS, EVENTS + "1,chat,watcher\n", "line 9: left out because its actor has no track"),
        (TRACKS, EVENTS + "60,kill,bob,Zoë\n", "line 9: left out because it is outside the time"),
        (TRACKS, EVENTS.replace("kill", "zap"), 'write zap = "kill" under [kinds]'),
        (TRACKS.replace("facing", "yaw"), EVENTS, "face the way they move. Not used: yaw"),
    ],
    ids=range(6),
)
def test_nothing_is_left_out_in_silence(load, tracks, events, warning):
    match = load(tracks, events)
    assert len(match.warnings) == 1
    assert warning in match.warnings[0]
    assert len(match.events) == 7
    assert match.complete == ("outside" not in warning)


PLAIN = "time,player,x,y\n"
TURNING = "".join(f"{t},a,0,0,{t / 20}\n" for t in range(120))


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"tracks": ""}, "tracks.csv has no rows"),
        ({"tracks": TRACKS.replace("player", "playr")}, 'line 1: .*"player". Did you mean "playr"'),
        ({"tracks": "a;b\n1;2"}, 'line 1: there is no column "time". The header has: a, b'),
        ({"tracks": TRACKS.replace("team", "X")}, 'line 1: columns 3 and 4 could both be "x"'),
        ({"tracks": "Title\n\n" + TRACKS.replace("1240", "far")}, 'line 6: x must .* not "far"'),
        ({"tracks": TRACKS.replace("1240", "inf")}, 'line 4: x must be a number, not "inf"'),
        ({"tracks": TRACKS.replace("1240", "")}, "line 4: x is missing"),
        ({"tracks": PLAIN + ",a,0,0"}, "line 2: the time is missing"),
        ({"tracks": TRACKS.replace("0.75,bob", "0.75,")}, "line 5: the player is missing"),
        ({"tracks": TRACKS.replace("0.75", "0,75")}, "line 5: it has 9 cells, and the header 8"),
        ({"tracks": TRACKS.replace("0.75", '"0,75"')}, "line 5: .*different decimal marks"),
        ({"tracks": TRACKS.replace("0.75,", '0.75,"')}, "line 5: a quote is left open"),
        ({"tracks": TRACKS.replace("0.75", "0")}, "line 5: line 3 has the same player at the same"),
        ({"tracks": TRACKS.replace("0.75", "1e9")}, "line 5: .*at most a week"),
        ({"tracks": TRACKS.replace("5,0\n", "5,maybe\n")}, "line 7: alive must be 1 or 0"),
        ({"tracks": TRACKS.replace("time", "time (ticks)")}, "add .* ticks_per_second = 64"),
        ({"tracks": PLAIN + walk(range(1000))}, "samples are 1 apart"),
        ({"tracks": TRACKS.encode("cp1252")}, 'line 2: not utf-8 text.*encoding = "cp1252"'),
        ({"tracks": b"PK\3\4\0\0"}, "line 1: this is not text"),
        ({"tracks": gzip.compress(TRACKS.encode())[:-20]}, "cut-off or damaged gzip"),
        ({"tracks": PLAIN + walk(range(20)) + "20,a,2"}, "line 22: the file is cut off"),
        ({"tracks": PLAIN + walk(range(0, 2000, 16))}, "line 2: samples are 16 apart"),
        ({"tracks": PLAIN + "1/2/24 10:00,a,0,0"}, "line 2: .* is not a time"),
        ({"tracks": "time,player,x,y,facing\n" + TURNING}, "may be in radians"),
        ({"events": NO_EVENTS + "1,kill,Zoë,Bob"}, 'line 2: "Bob" has no .*Did you mean "bob"'),
        ({"events": NO_EVENTS + "1,kill,lava,bob"}, r'line 2: .*nobody = \["lava"\]'),
        ({"events": NO_EVENTS + "1,kill,bob"}, "events.csv, line 2: this kill has no victim"),
        ({"events": NO_EVENTS + "1,,bob"}, "events.csv, line 2: the kind is missing"),
        ({"events": NO_EVENTS + "1125,shot,bob"}, "line 2: .*must share one clock"),
        ({"columns": "[tracks"}, "columns.toml is not TOML"),
        ({"columns": 'tracks.facin = "a"'}, r'\[tracks\] facin: .*Did you mean "facing"'),
        ({"columns": 'tracks.facing = "yaw"'}, 'there is no column "yaw"'),
        ({"columns": "unit.time = 1"}, 'unit: unknown key. Did you mean "units"'),
        ({"columns": 'units.time = "days"'}, r"\[units\] time: must be a number or one of s,"),
        ({"columns": "units.length = 0"}, "not 0"),
        ({"columns": 'encoding = "zip"'}, "not an encoding"),
    ],
    ids=lambda value: "" if isinstance(value, dict) else value,
)
def test_what_is_doubtful_or_wrong_is_named(load, given, message):
    with pytest.raises(BreakplayError, match=message):
        load(**given)


def test_the_files_must_be_there_once_and_within_the_limit(load, tmp_path, monkeypatch):
    monkeypatch.setattr(table, "LARGEST", 1 << 20)
    with pytest.raises(BreakplayError, match="unpacks to over the limit of 1 MiB"):
        load(gzip.compress(b"\n" * (2 << 20)))
    load()
    (tmp_path / "events.csv").rename(tmp_path / "tracks.tsv")
    with pytest.raises(BreakplayError, match=r"both tracks\.csv and tracks\.tsv"):
        load_match(tmp_path)
    (tmp_path / "tracks.tsv").unlink()
    with pytest.raises(BreakplayError, match=r"has no events\.csv"):
        load_match(tmp_path)


@quick
@given(st.data())
def test_no_edit_gives_a_traceback_or_a_broken_match(tmp_path_factory, data):
    texts = [TRACKS, EVENTS]
    for _ in range(data.draw(st.integers(1, 3))):
        which = data.draw(st.integers(0, 1))
        at = data.draw(st.integers(0, len(texts[which])))
        new = data.draw(st.text(',;"\n\r .:-e09#(', max_size=3))
        texts[which] = texts[which][:at] + new + texts[which][at + data.draw(st.integers(0, 9)) :]
    with contextlib.suppress(BreakplayError):
        match = load_from(tmp_path_factory.mktemp("edit"), *texts)
        for track in match.tracks:
            assert (np.diff(track.time) > 0).all()
            assert np.isfinite(track.position).all() and np.isfinite(track.facing).all()
        assert all(0 <= event.time <= match.seconds for event in match.events)


QUAKE = ROOT.parent / "shared" / "quake"
real = pytest.mark.skipif(not QUAKE.is_dir(), reason="needs ../shared/quake")


@real
@pytest.mark.parametrize(
    ("name", "players", "seconds", "kills"),
    [
        ("dm4_duel", 2, 600, 57),
        ("dm4_2on2", 4, 600, 257),
        ("dm2_4on4", 8, 367, 156),
        ("aerowalk_duel", 2, 600, 34),
    ],
)
def test_real_matches(name, players, seconds, kills):
    match = load_match(QUAKE / name)
    assert (len(match.tracks), round(match.seconds), len(match.kills)) == (players, seconds, kills)
    assert (match.complete, match.warnings, match.bot_played) == (True, (), False)


@real
def test_a_real_match_saved_awkwardly_is_the_same(load):
    texts = [(QUAKE / "dm4_duel" / name).read_text() for name in ("tracks.csv", "events.csv")]
    saved = [rewrite(text, lambda rows: commas(shuffled(rows)), delimiter=";") for text in texts]
    assert plain(load(*saved)) == plain(load_match(QUAKE / "dm4_duel"))
