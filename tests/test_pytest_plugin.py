"""The plugin loads in every project, and must take only findings for tests."""

import json
import os
import subprocess
import sys

import pytest

from breakplay import pytest_plugin
from breakplay.exploits.findings.files import FORMAT
from tests.support import PATIENCE, ROOT

FINDING = (ROOT / "tests/fixtures/finding-v1.json").read_text()
THEIRS = """\
import sys

def test_nothing_heavy_was_loaded():
    ours = {name for name in sys.modules if name.startswith("breakplay")}
    assert ours == {"breakplay", "breakplay.pytest_plugin"}
"""


def run_pytest(folder, *arguments, env=None):
    command = [sys.executable, "-m", "pytest", "-q", "-p", "breakplay.pytest_plugin", *arguments]
    env = os.environ | {"PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"} | (env or {})
    done = subprocess.run(
        command, cwd=folder, env=env, capture_output=True, text=True, timeout=PATIENCE
    )
    return done.stdout + done.stderr


@pytest.fixture(scope="module", params=["current", "6.2.5", "7.0.1"])
def version(request, tmp_path_factory):
    """The environment that runs that pytest. Old ones come from the package index."""
    if request.param == "current":
        return {}
    if sys.version_info >= (3, 14):
        pytest.skip("old pytest does not run on this Python")
    folder = tmp_path_factory.mktemp("pytest")
    pip = [sys.executable, "-m", "pip", "install", "--quiet", "--no-compile", "--target", folder]
    subprocess.run([*pip, f"pytest=={request.param}"], check=True, capture_output=True)
    return {"PYTHONPATH": os.pathsep.join([str(folder), str(ROOT / "src")])}


def test_other_json_is_left_alone_and_findings_are_rechecked(version, tmp_path):
    folder = tmp_path / "findings"
    folder.mkdir()
    (folder / "test_theirs.py").write_text(THEIRS)
    others = ['{"rule": 1}', "{", json.dumps([FORMAT]), json.dumps({"in": {"format": FORMAT}})]
    for number, text in enumerate(others):
        (folder / f"finding-{number}.json").write_text(text)
    assert "\n1 passed in" in run_pytest(tmp_path, env=version)

    (folder / "test_theirs.py").unlink()
    (folder / "torn.json").write_text(FINDING[:100])
    said = run_pytest(tmp_path, env=version)
    assert ("\n1 failed in" in said, "not valid JSON" in said) == (True, True), said


def test_a_finding_is_known_by_its_format_however_it_was_saved(tmp_path):
    assert pytest_plugin._FORMAT == FORMAT
    folder = tmp_path / "findings"
    folder.mkdir()
    (folder / "wide.json").write_text(FINDING, "utf-16")
    (folder / "sorted.json").write_text(json.dumps({"a": [0] * 9000, **json.loads(FINDING)}))
    assert "\n2 tests collected" in run_pytest(tmp_path, "--collect-only")
