"""Every command, on the example game and on broken pages."""

import json
import os
import shutil
import tomllib

import psutil
import pytest
from PIL import Image

from tests.support import ROOT, Command, eventually, run

pytestmark = pytest.mark.skipif(
    not shutil.which("chromium") and not os.environ.get("CI"), reason="chromium is not on PATH"
)

EXAMPLE = ROOT / "examples" / "browser"
ONE = ("--workers", 1)


def answer(*arguments, cwd, status=0):
    command = run(*arguments, "--json", cwd=cwd)
    assert command.status == status, command.out + command.err
    return json.loads(command.out)


def write_game(folder, script, options=""):
    (folder / "index.html").write_text(f"<script>\n{script}\n</script>")
    (folder / "game.toml").write_text(
        f'game = {{ browser = "index.html", timeout = 600, options = {{ {options} }} }}\n'
        'target = { unwanted = "x > 1", steps = 10 }'
    )


def test_the_planted_fault_is_found_shrunk_and_called_fixed(tmp_path):
    shutil.copytree(EXAMPLE, tmp_path, dirs_exist_ok=True)
    with (tmp_path / "vault.toml").open("a") as spec:
        spec.write("[search]\nshrink_runs = 100\n")
    hunt = answer("hunt", "vault.toml", "--findings", 1, "--seed", 0, *ONE, cwd=tmp_path)
    (finding,) = hunt["findings"]
    assert finding["kind"] == "target" and finding["lower_bound"] == 0.8
    assert 3 in finding["actions"]  # The roll.
    assert len(finding["actions"]) < 45  # Walking alone would take 37, if there were no gate.

    answer("replay", finding["file"], "--runs", 5, "--gif", "roll.gif", *ONE, cwd=tmp_path)
    with Image.open(tmp_path / "roll.gif") as animation:
        assert animation.size == (480, 200) and animation.n_frames > 20

    patched = "--spec", "vault_fixed.toml", "--budget", 32_000
    (verdict,) = answer("recheck", finding["file"], *patched, *ONE, cwd=tmp_path)["findings"]
    assert verdict["verdict"] == "fixed"


def test_an_uncaught_error_is_a_short_finding_that_recheck_knows(tmp_path):
    script = """let x = 0, last
        onkeydown = ({ code }) => {
          if (last == "KeyA" && code == "KeyB") null.boom
          last = code
        }"""
    write_game(tmp_path, script, 'values.x = "x", keys = ["KeyA", "KeyB"], viewport = [32, 32]')
    (finding,) = answer("hunt", "game.toml", "--findings", 1, *ONE, cwd=tmp_path)["findings"]
    assert (finding["kind"], len(finding["actions"])) == ("crash", 1)  # Both keys at once.
    assert finding["group"] == {"cause": "TypeError", "where": "index.html:4"}
    assert finding["hits"] == finding["runs"] > 0
    (verdict,) = answer("recheck", finding["file"], *ONE, cwd=tmp_path, status=1)["findings"]
    assert verdict["verdict"] == "present"


def test_init_finds_the_values_of_a_page(tmp_path):
    answer("init", EXAMPLE / "index.html", "--out", "vault.toml", "--steps", 10, cwd=tmp_path)
    spec = tomllib.loads((tmp_path / "vault.toml").read_text())
    options = spec["game"]["options"]
    assert "Space" in options["keys"]
    assert options["values"].items() >= {"gold": "gold", "player_x": "player.x"}.items()
    assert spec["target"]["unwanted"].split()[0] in options["values"]


def test_check_sees_what_a_restart_leaves_behind(tmp_path):
    script = "let x = 0; onkeydown = () => x--"
    write_game(tmp_path, script, 'values.x = "x", restart = "0", viewport = [32, 32]')
    problems = answer("check", "game.toml", cwd=tmp_path, status=1)["problems"]
    assert "leak" in " ".join(problem["code"] for problem in problems)


def test_a_bad_expression_stops_a_hunt(tmp_path):
    write_game(tmp_path, "const player = {}", 'values.x = "plyer.x"')
    command = run("hunt", "game.toml", *ONE, cwd=tmp_path)
    assert command.status == 2
    assert "option values.x failed: ReferenceError: plyer is not defined" in command.err
    assert "Traceback" not in command.err
    assert command.leaves_no_process()


def test_a_killed_hunt_leaves_no_browser_even_in_an_endless_loop(tmp_path):
    write_game(tmp_path, "for (;;);", 'values.x = "0"')
    command = Command("hunt", "game.toml", *ONE, cwd=tmp_path)
    family = []

    def spinning():
        family[:] = psutil.Process(command.process.pid).children(recursive=True)
        try:
            tabs = [child for child in family if "--type=renderer" in " ".join(child.cmdline())]
            return any(tab.cpu_times().user > 1.5 for tab in tabs)
        except psutil.Error:
            return False

    try:
        assert eventually(spinning)
    finally:
        command.process.kill()
    command.finish()
    assert eventually(lambda: not any(child.is_running() for child in family), seconds=30)
