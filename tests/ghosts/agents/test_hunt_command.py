import json

from breakplay import run_arena
from tests.support import run

BOT = """
class Sitter:
    def __init__(self, briefing):
        self.unsaved = lambda: None  # It cannot be pickled, so the hunt must do without saves.

    def act(self, view):
        return self.unsaved()
"""
SPEC = """
[game]
bundled = "tanks"
options = { map = "hall.map", opponents = ["bot.py:Sitter"], start = [1, 2], ticks = 16 }

[target]
unwanted = "kills >= 1"
steps = 8
"""


def test_a_hunt_takes_a_users_agent_from_beside_its_spec_and_starts_from_a_recording(tmp_path):
    folder = tmp_path / "spec"
    folder.mkdir()
    hall = "#########\n#S.....S#\n#########"
    for name, text in {"bot.py": BOT, "duel.toml": SPEC, "hall.map": hall}.items():
        (folder / name).write_text(text)
    run_arena(tmp_path / "matches", headless=True, bots=2, time=10, map=folder / "hall.map")
    flags = ("--start", "matches", "--workers", 1, "--json")
    done = run("hunt", "spec/duel.toml", *flags, cwd=tmp_path)
    assert done.status == 0, done.err
    assert json.loads(done.out)["findings"][0]["kind"] == "target"
