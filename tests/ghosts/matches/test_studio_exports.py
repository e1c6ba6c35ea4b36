"""Telemetry as studios export it: read as the clean files are, or refused with the cause."""

import re

import numpy as np
import pytest

from breakplay import BreakplayError, load_match
from breakplay.ghosts.matches.loading import name_matches, sources_of
from tests.ghosts.matches.builders import plain

NAMES, DEATHS = ("Anna", "Bob"), [(8, "Bob"), (17, "Anna"), (23, "Bob"), (34, "Anna")]


def sample(time, name):
    turn = time / 3 + 2 * NAMES.index(name)
    alive = not any(name == who and at <= time < at + 2 for at, who in DEATHS)
    x, y = round(50 * np.cos(turn), 2), round(40 * np.sin(turn), 2)
    return {"time": time, "player": name, "x": x, "y": y, "z": 1, "alive": int(alive)}


TRACKS = [sample(step / 4, name) for step in range(160) for name in NAMES]
EVENTS = [
    {"time": at, "kind": "kill", "actor": NAMES[who == "Anna"], "victim": who} for at, who in DEATHS
]


def saved(folder, tracks=TRACKS, events=EVENTS, columns=""):
    folder.mkdir(parents=True, exist_ok=True)
    for name, rows in (("tracks", tracks), ("events", events)):
        lines = [rows[0], *(row.values() for row in rows)]
        (folder / f"{name}.csv").write_text("\n".join(",".join(map(str, one)) for one in lines))
    (folder / "columns.toml").write_text(columns)
    return folder


def changed(rows, **makers):
    return [row | {key: make(row) for key, make in makers.items()} for row in rows]


def titled(rows, **titles):
    return [{titles.get(k, k): v for k, v in row.items() if titles.get(k, k)} for row in rows]


def respelt(spelling):
    return {"tracks": [*TRACKS[:50], TRACKS[50] | {"player": spelling}, *TRACKS[51:]]}


HEALTH = changed(TRACKS, alive=lambda row: 37.5 * row["alive"])
Y_UP = {"tracks": titled(TRACKS, y="z", z="y")}
TICKS = {
    name: changed(rows, time=lambda row: round(row["time"] * 64))
    for name, rows in (("tracks", TRACKS), ("events", EVENTS))
}
WIDE = {
    "tracks": [
        {"time": a["time"]} | {f"{r['player']}_{k}": r[k] for r in (a, b) for k in list(r)[2:]}
        for a, b in zip(TRACKS[::2], TRACKS[1::2], strict=True)
    ]
}
SAME = {
    "health": {"tracks": titled(HEALTH, alive="health")},
    "mapped": {"tracks": titled(HEALTH, alive="hp_now"), "columns": '[tracks]\nalive = "hp_now"'},
    "kills table": {"events": titled(EVENTS, kind=None, actor="attacker")},
    "death": {"events": changed(EVENTS, kind=lambda row: "Death")},
    "units row": {"tracks": [dict(zip(TRACKS[0], ["s", "", *"mmm", ""], strict=True)), *TRACKS]},
}


@pytest.mark.parametrize("files", SAME.values(), ids=SAME)
def test_it_is_the_clean_match(tmp_path, files):
    assert plain(load_match(saved(tmp_path, **files))) == plain(load_match(saved(tmp_path)))


def test_parquet_is_the_clean_match(tmp_path):
    pyarrow, parquet = pytest.importorskip("pyarrow"), pytest.importorskip("pyarrow.parquet")
    for name, rows in (("tracks", TRACKS), ("events", EVENTS)):
        parquet.write_table(pyarrow.Table.from_pylist(rows), tmp_path / f"{name}.parquet")
    assert plain(load_match(tmp_path)) == plain(load_match(saved(tmp_path / "clean")))
    (tmp_path / "tracks.parquet").write_text("time,player")
    with pytest.raises(BreakplayError, match="cannot be read as Parquet"):
        load_match(tmp_path)


@pytest.mark.parametrize(
    ("files", "section", "line"),
    [
        (TICKS, "[units]\n", r"ticks_per_second = 64"),
        (WIDE, "", r"(?s)\[tracks\]\n.*"),
        (Y_UP, "", r'up = "y"'),
        (respelt("ANNA"), "[players]\n", r'"ANNA" = "Anna"'),
        (respelt("Anna."), "[players]\n", r'"Anna\." = "Anna"'),
        (
            {"events": titled(EVENTS, actor="victim", victim="actor")},
            '[events]\nvictim = "actor"\n',
            r'actor = "victim"',
        ),
    ],
)
def test_the_message_has_the_line_that_makes_it_the_clean_match(tmp_path, files, section, line):
    with pytest.raises(BreakplayError, match=line) as refused:
        load_match(saved(tmp_path, **files))
    columns = section + re.search(line, str(refused.value))[0]
    mended = load_match(saved(tmp_path, **files, columns=columns))
    assert plain(mended) == plain(load_match(saved(tmp_path)))


@pytest.mark.parametrize(
    ("files", "words"),
    [
        ({"tracks": changed(TRACKS, player=lambda row: "7.65612E+16")}, "spreadsheet has rounded"),
        (
            {
                "tracks": changed(
                    TRACKS,
                    time=lambda row: row["time"] + 0.1 * (row["player"] == "Bob"),
                    player=lambda row: "Anna",
                )
            },
            "several players share that name",
        ),
        ({"events": changed(EVENTS, time=lambda row: row["time"] / 1.6)}, "one clock"),
        ({"events": changed(EVENTS, time=lambda row: row["time"] + 4)}, "one clock"),
    ],
)
def test_what_cannot_have_been_played_is_refused(tmp_path, files, words):
    with pytest.raises(BreakplayError, match=words):
        load_match(saved(tmp_path, **files))


def test_a_row_with_no_time_is_left_out_and_counted(tmp_path):
    match = load_match(saved(tmp_path, [*TRACKS[:9], TRACKS[9] | {"time": ""}, *TRACKS[10:]]))
    assert [len(track.time) for track in match.tracks] == [160, 159]
    assert "line 11: left out because it has no time" in match.warnings[0]


def test_matches_in_a_folder_are_in_the_order_of_their_numbers(tmp_path):
    for name in ("match-10", "Match-2", "match-1"):
        saved(tmp_path / name)
    assert list(name_matches(sources_of(tmp_path))) == ["match-1", "Match-2", "match-10"]
