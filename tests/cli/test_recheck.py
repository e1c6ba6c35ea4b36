"""recheck, accept and the pytest plugin, as a team would use them."""

import json
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from breakplay import load_finding
from tests import levels
from tests.support import PATIENCE, run

SPEC = '[game]\npython = "levels.py:{game}"\noptions = {{{options}}}\n[target]\n{target}\n'
LIFT = 'unwanted = "x > 8"\nsteps = 40'
BUILDS = {
    "same": ("", "present"),
    "shifted": ("opens = 21", "moved"),
    "solid": ("solid = true", "fixed"),
}


@pytest.fixture(scope="module")
def original(tmp_path_factory):
    folder = tmp_path_factory.mktemp("original")
    shutil.copy(levels.FILE, folder)
    for name, (options, _) in BUILDS.items():
        (folder / f"{name}.toml").write_text(SPEC.format(game="Lift", options=options, target=LIFT))
    assert run("hunt", "same.toml", "--out", "findings", "--workers", 1, cwd=folder).status == 0
    return folder


@pytest.fixture
def checkout(original, tmp_path):
    return shutil.copytree(original, tmp_path / "another checkout")


def run_pytest(*arguments, cwd):
    command = [sys.executable, "-m", "pytest", "--breakplay-workers=1", *arguments]
    return subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=PATIENCE)


@pytest.mark.parametrize("build", BUILDS)
def test_each_verdict_from_the_command_line(checkout, build):
    verdict = BUILDS[build][1]
    flags = ["--spec", f"{build}.toml", "--json", "--junit", "ci/out.xml", "--workers", 1]
    done = run("recheck", "findings", *flags, cwd=checkout)
    (item,) = json.loads(done.out)["findings"]
    assert (item["verdict"], done.status) == (verdict, int(verdict != "fixed"))
    assert f"finding-1.json: {verdict}" in done.err
    (case,) = ElementTree.parse(checkout / "ci/out.xml").iter("testcase")
    assert [child.tag for child in case] == ["system-out" if verdict == "fixed" else "failure"]
    if verdict == "moved":
        assert run("recheck", item["moved_to"]["file"], "--workers", 1, cwd=checkout).status == 1


@pytest.mark.parametrize("build", BUILDS)
def test_each_verdict_from_pytest(checkout, build):
    verdict = BUILDS[build][1]
    done = run_pytest("findings", f"--breakplay-spec={build}.toml", "-rP", cwd=checkout)
    assert done.returncode == int(verdict != "fixed")
    assert f"finding-1.json: {verdict}" in done.stdout
    assert "Traceback" not in done.stdout


def test_a_finding_uses_the_game_of_its_own_checkout(checkout):
    game = checkout / "levels.py"
    game.write_text(game.read_text().replace("solid=False", "solid=True"))
    done = run("recheck", checkout / "findings", "--workers", 1, cwd=checkout.parent)
    assert (done.status, "fixed" in done.out, "first differs at step" in done.out) == (
        0,
        True,
        True,
    )


def test_pytest_leaves_old_hunts_alone(checkout):
    shutil.copytree(checkout / "findings", checkout / "hunts/same-1")
    listed = run_pytest("--collect-only", "-q", cwd=checkout).stdout
    assert ("findings/finding-1.json" in listed, "hunts" in listed) == (True, False)


def test_an_accepted_finding_keeps_ci_green_until_that_is_undone(checkout):
    finding, hunt = (
        "findings/finding-1.json",
        ["hunt", "same.toml", "--fail-on-finding", "--budget", "30k"],
    )
    why = "Speedrunners like it. <b>\x1b[2J"
    assert run("accept", finding, "--why", why, cwd=checkout).status == 0
    assert load_finding(checkout / finding).accepted == why
    done = run(
        "recheck", "findings", "accepted", "--junit", "out.xml", "--workers", 1, cwd=checkout
    )
    assert (done.status, done.out.count("present (accepted: Speed"), "\x1b" in done.out) == (
        0,
        2,
        False,
    )
    assert len(list(ElementTree.parse(checkout / "out.xml").iter("skipped"))) == 2
    assert "1 xfailed" in run_pytest("findings", cwd=checkout).stdout
    done = run(*hunt, cwd=checkout)
    assert (done.status, "were not looked for" in done.out) == (0, True)
    assert run("accept", finding, "--undo", cwd=checkout).status == 0
    assert run(*hunt, cwd=checkout).status == 1
    assert run(*hunt, "--known", "findings", cwd=checkout).status == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([], "Name a finding"),
        (["absent"], "no such file"),
        (["__pycache__"], "holds no findings"),
        (["same.toml"], "not a finding"),
        (["findings", "--junit", "findings/finding-1.json"], "left as it is"),
        (["torn"], "not valid JSON"),
    ],
)
def test_bad_input_is_explained(checkout, arguments, message):
    (checkout / "__pycache__").mkdir(exist_ok=True)
    (checkout / "torn").mkdir()
    (checkout / "torn/finding-1.json").write_text('{"form')
    done = run("recheck", *arguments, cwd=checkout)
    assert (done.status, message in done.err, "Traceback" in done.err) == (2, True, False)
