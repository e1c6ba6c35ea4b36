"""What the commands on matches do with files that are the user's, and what they tell of them."""

import json

import pytest

from breakplay import Recorder, load_match, run_ghosts, tune_agent, write_viewer
from breakplay.bundled.tanks.grid import load_map
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.files import choose
from breakplay.server.store import Store
from tests.ghosts.builders import ladder, write_csv
from tests.ghosts.matches.builders import files, plain, record_duel

SAVED_AS = pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
BOT = """
class Bot:
    parameters = {"post": (0, 1)}

    def __init__(self, briefing, post=0, model=""):
        self.post = post

    def act(self, view):
        return self.post
"""


@SAVED_AS
def test_text_files_are_read_as_windows_saves_them(tmp_path, encoding):
    folder = record_duel(tmp_path / "duel", names=("Zoë", "Bob"))
    clean = plain(load_match(folder))
    for file in (folder / "game.log", folder / "header.json"):
        file.write_text(file.read_text("utf-8"), encoding)
    assert plain(load_match(folder)) == clean

    write_csv(ladder(20), tmp_path / "csv")
    (tmp_path / "columns.toml").write_text("[units]\nlength = 2\n", encoding)
    doubled = load_match(tmp_path / "csv", columns=tmp_path / "columns.toml").tracks[0]
    assert (doubled.position == 2 * load_match(tmp_path / "csv").tracks[0].position).all()

    (tmp_path / "my.map").write_text("####\n#SS#\n####\n", encoding)
    assert load_map(tmp_path / "my.map").text.startswith("####")

    agent = {"format": "breakplay-agent", "version": 1, "agent": "plain", "parameters": {}}
    (tmp_path / "agent.json").write_text(json.dumps(agent), encoding)
    assert choose("agent.json", {}, tmp_path)[0].agent == "plain"


def test_the_viewer_replaces_only_a_page_of_ours(tmp_path):
    folder, page = record_duel(tmp_path / "duel"), tmp_path / "index.html"
    write_viewer(folder, page)
    write_viewer(folder, page)
    page.write_text("<!doctype html><title>Mine</title>")
    with pytest.raises(BreakplayError, match="left as it is"):
        write_viewer(tmp_path / "not looked at", page)
    assert page.read_text() == "<!doctype html><title>Mine</title>"


@pytest.mark.parametrize("name", ["result.json", "report.html", "episodes.html", "agent.json"])
def test_a_users_file_beside_an_earlier_result_is_refused_before_the_work(tmp_path, name):
    (tmp_path / "result.json").write_text('{"format": "breakplay-tuning"}')
    (tmp_path / name).write_text("mine")
    before = files(tmp_path)
    with pytest.raises(BreakplayError, match=f"{name} exists"):
        tune_agent(tmp_path / "not looked at", out=tmp_path)
    assert files(tmp_path) == before


def test_a_recorder_refuses_a_folder_with_a_file_that_it_would_need(tmp_path):
    (tmp_path / "player-1.plog").write_text("mine")
    with pytest.raises(BreakplayError, match="exists already"):
        Recorder(tmp_path, host="game", seed=1)
    assert files(tmp_path) == {"player-1.plog": b"mine"}


def test_a_collector_clears_only_its_own_drafts(tmp_path):
    (tmp_path / ".incoming-mail").mkdir()
    (tmp_path / f".incoming-{'0a' * 8}").mkdir()
    Store(tmp_path)
    assert [folder.name for folder in tmp_path.iterdir()] == [".incoming-mail"]


def test_results_and_pages_hold_no_absolute_path(tmp_path):
    write_csv(ladder(20), tmp_path / "all" / "csv")
    with (tmp_path / "all" / "csv" / "events.csv").open("a") as events:
        events.write("\n1,shot,stranger\n")
    (tmp_path / "bot.py").write_text(BOT)
    options = {"agent": f"{tmp_path / 'bot.py'}:Bot", "parameters": {"model": str(tmp_path)}}
    result = run_ghosts(tmp_path / "all", workers=1, runs=1, out=tmp_path / "out", **options)
    assert str(tmp_path) in result.matches[0].match.warnings[0]
    (tmp_path / "all" / "ruin").mkdir()
    (tmp_path / "all" / "ruin" / "game.log").touch()
    write_viewer(tmp_path / "all", tmp_path / "out" / "view.html")
    for name, content in files(tmp_path / "out").items():
        assert b"events.csv" in content
        assert str(tmp_path).encode() not in content, name
    assert json.loads((tmp_path / "out" / "result.json").read_text())["report"] == "report.html"


def test_no_verdict_comes_from_frames_that_are_known_to_be_wrong(tmp_path):
    folder = record_duel(tmp_path / "duel")
    log = folder / "player-1.plog"
    log.write_bytes(log.read_bytes()[:85] + b"\1" + log.read_bytes()[86:])
    with pytest.raises(BreakplayError, match="does not fit its checksum"):
        run_ghosts(folder)
