"""breakplay as a user gets it: installed far from the checkout. It needs a package index."""

import json
import os
import shutil
import subprocess
import sys

import pytest

from tests.support import ROOT

SPEC = """\
[game]
gymnasium = "locked_door:LockedDoor-v0"

[watch]
gap = "22 - x"

[target]
unwanted = "gap <= 0"
near = "gap"
steps = 50

[search]
shrink_runs = 50

[map]
position = ["x", "dashes"]
"""


def call(*command, cwd):
    env = {key: value for key, value in os.environ.items() if key != "PYTHONPATH"}
    env = {key: value for key, value in env.items() if not key.startswith("GIT_")}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def home(tmp_path_factory):
    """A folder with a copy of the source and an empty environment."""
    home = tmp_path_factory.mktemp("install")
    shutil.copytree(ROOT / "src", home / "source/src")
    for name in ("pyproject.toml", "README.md", "LICENSE", ".gitignore"):
        shutil.copy(ROOT / name, home / "source")
    call(sys.executable, "-m", "venv", "--without-pip", "venv", cwd=home)
    return home


def wheel(home):
    call(sys.executable, "-m", "pip", "wheel", "--no-deps", "./source", cwd=home)
    return next(home.glob("breakplay-*.whl"))


def git_url(home):
    git = ["git", "-c", "user.name=Test", "-c", "user.email=test@example.invalid"]
    git += ["-c", "commit.gpgsign=false"]
    for command in (["init"], ["add", "."], ["commit", "-m", "Copy"]):
        call(*git, *command, cwd=home / "source")
    return f"git+{(home / 'source').as_uri()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_an_installed_copy_hunts_and_explores_a_users_own_environment(home, tmp_path, package):
    scripts = home / "venv" / ("Scripts" if os.name == "nt" else "bin")
    pip = [sys.executable, "-m", "pip", "--python", home / "venv"]
    call(*pip, "uninstall", "--yes", "breakplay", cwd=home)
    call(*pip, "install", "-c", ROOT / "constraints.txt", package(home), cwd=home)
    shutil.copy(ROOT / "examples/locked_door.py", tmp_path)
    (tmp_path / "door.toml").write_text(SPEC)
    summary = json.loads(call(scripts / "breakplay", "hunt", "door.toml", "--json", cwd=tmp_path))
    assert summary["findings"][0]["lower_bound"] == 0.8
    assert "data:image/" in (tmp_path / "hunts/door-1/report.html").read_text(encoding="utf-8")
    explore = [scripts / "breakplay", "explore", "door.toml", "--budget", "2k", "--workers", "1"]
    assert json.loads(call(*explore, "--json", cwd=tmp_path))["cells"] > 5
    assert (tmp_path / "hunts/door-2/map.png").exists()

    atari = [scripts / "breakplay", "hunt", ROOT / "examples/ice_hockey.toml"]
    refused = subprocess.run(atari, cwd=tmp_path, capture_output=True, text=True)
    assert refused.returncode == 2
    assert 'needs the "atari" extra' in refused.stderr
