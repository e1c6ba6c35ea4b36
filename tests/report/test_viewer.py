"""The viewer's Python side: the level, the file and the command."""

import base64
import io
import json
import subprocess
import sys
from xml.etree import ElementTree

import numpy as np
import pytest
from hypothesis import given, settings, strategies as st
from PIL import Image

from breakplay.cli.commands import run
from breakplay.errors import BreakplayError
from breakplay.ghosts.matches.model import Match
from breakplay.report.viewer import Clip, level_of, page, write_viewer
from breakplay.report.viewer.packing import pack
from tests.report.viewer_support import record, ruin, skirmish, track
from tests.support import quick


def floor_at(level, x, y):
    picture = Image.open(io.BytesIO(base64.b64decode(level.floor.split(",")[1]))).convert("RGBA")
    left, bottom, right, top = level.bounds
    across, down = (x - left) / (right - left), (top - y) / (top - bottom)
    return picture.getpixel((int(across * picture.width), int(down * picture.height)))


def test_the_floor_is_where_the_living_walked_and_lighter_where_higher():
    level = level_of(skirmish())
    low, high = floor_at(level, 20, 0), floor_at(level, 20, 100)
    assert low[3] == high[3] == 255
    assert sum(high) > sum(low)
    assert floor_at(level, 40, 50)[3] == 0, "the line of a teleport"
    assert floor_at(level, 100, 70)[3] == 0, "the line from a death to a spawn"
    assert level.heights == (0, 50)


def test_a_body_parked_far_away_does_not_shrink_the_level():
    rows = [(0, 0, 0, 0, 0), (1, 100, 100, 0, 0), (2, -9e9, 0, -9e9, 0)]
    level = level_of(Match("m", 2.0, (track("a", rows, dead=[2]),), ()))
    assert (level.bounds, level.heights) == ((-3, -3, 103, 103), None)


def test_the_level_is_an_svg_in_the_games_coordinates():
    level = level_of(Match("m", 0.0, (), (), walls=((0, 0, 1, 5), (7, 0, 8, 2))))
    svg = ElementTree.fromstring(level.svg('<circle cx="2" cy="3" r="1"/>'))
    assert list(map(float, svg.get("viewBox").split())) == [0, -5, 8, 5]
    flipped = svg[-1]
    assert flipped.get("transform") == "scale(1 -1)"
    assert (flipped[0].get("d").count("M"), flipped[1].get("cy")) == (2, "3")


@settings(quick, max_examples=40)
@given(st.lists(st.tuples(*[st.floats(width=32)] * 3), min_size=1, max_size=4))
def test_any_positions_give_a_level_with_an_area(places):
    rows = [(time, *place, 0) for time, place in enumerate(places)]
    left, bottom, right, top = level_of(Match("m", 4.0, (track("a", rows),), ())).bounds
    assert 0 < right - left < np.inf
    assert 0 < top - bottom < np.inf


def test_smooth_motion_packs_into_less_than_half_of_its_log():
    time = np.arange(64 * 60) / 64
    rows = np.column_stack([time, 9 + np.sin(time), 9 + np.cos(time), 0 * time, time])
    match = Match("m", 60.0, (track("a", rows),), (), walls=((0, 0, 20, 1),))
    assert len(pack(match)) < 17 * len(time) / 2


def test_matches_of_one_name_are_numbered_and_a_repeat_is_listed_once(tmp_path):
    first, second = record(tmp_path / "a" / "m"), record(tmp_path / "b" / "m")
    listed = write_viewer([first, str(second), tmp_path, skirmish("m")], tmp_path / "v.html")
    assert [summary["name"] for summary in listed] == ["m", "m (2)", "m (3)"]


@pytest.mark.parametrize(
    ("clip", "message"),
    [
        (Clip("c", "skirmsh", 0, 1), 'not one of the matches. Did you mean "skirmish"'),
        (Clip("c", skirmish("other"), 0, 1), "not one of the matches"),
        (Clip("c", "skirmish", 30, 40), "no part of a match of 20 s"),
        (Clip("c", "skirmish", 0, float("nan")), "no part of a match"),
        (Clip("c", "skirmish", 0, 1, "anne"), 'not in the match. Did you mean "ann"'),
    ],
)
def test_a_clip_must_fit_its_match(tmp_path, clip, message):
    with pytest.raises(BreakplayError, match=message):
        write_viewer(skirmish(), tmp_path / "v.html", clips=[clip])
    assert not list(tmp_path.iterdir())


def test_a_page_too_large_for_a_browser_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(page, "LARGEST_PAGE", 100)
    with pytest.raises(BreakplayError, match="Name fewer"):
        write_viewer(skirmish(), tmp_path / "v.html")


def test_the_command_reports_each_match_and_goes_on_past_a_damaged_one(tmp_path, capsys):
    record(tmp_path / "cut", complete=False)
    ruin(tmp_path / "ruined")
    assert run(["view", str(tmp_path), "--out", str(tmp_path / "v.html"), "--json"]) == 0
    out, err = capsys.readouterr()
    cut, ruined = json.loads(out)["matches"]
    assert (cut["complete"], cut["players"], cut["kills"]) == (False, ["ann", "bob"], 1)
    assert err == f"cut: {cut['warnings'][0]}\nruined: {ruined['error']}\n"


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ("missing --out v.html", "missing does not exist"),
        ("ruined --out v.html", "game.log"),
        ("ruined", "game.log"),
        ("good --out good/game.log", "ending in .html"),
        ("good --out good/game.log/v.html", "Could not write"),
        ("good --port 70000", "A port is a number"),
    ],
)
def test_bad_input_is_named_and_nothing_is_written(tmp_path, monkeypatch, capsys, arguments, cause):
    monkeypatch.chdir(tmp_path)
    log = (record(tmp_path / "good") / "game.log").read_bytes()
    ruin(tmp_path / "ruined")
    assert run(["view", *arguments.split()]) == 2
    assert cause in capsys.readouterr().err
    assert not (tmp_path / "v.html").exists()
    assert (tmp_path / "good" / "game.log").read_bytes() == log


def test_only_serving_needs_the_server_extra(tmp_path):
    script = (
        "import sys; sys.modules.update(dict.fromkeys(['starlette', 'uvicorn', 'httpx']))\n"
        "from breakplay.cli.commands import run\n"
        "print(run(['view', 'm', '--out', 'v.html']), run(['view', 'm']))"
    )
    record(tmp_path / "m")
    done = subprocess.run(
        [sys.executable, "-c", script], cwd=tmp_path, capture_output=True, text=True, check=True
    )
    assert done.stdout == "Wrote 1 match to v.html\n0 2\n"
    assert '"server" extra' in done.stderr
