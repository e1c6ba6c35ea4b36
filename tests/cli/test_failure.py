"""Status 1 means that an exploit was found, and nothing else ends with it."""

import json
import os

import pytest

import breakplay
from breakplay.cli import commands
from tests.support import hunt_here, run, spec_for


@pytest.mark.parametrize("error", [KeyError("x"), SystemExit(1), SystemExit("no"), MemoryError()])
def test_an_internal_error_exits_with_2(monkeypatch, capsys, error):
    def fail(*_, **__):
        raise error

    monkeypatch.setattr(breakplay, "run_hunt", fail)
    assert commands.run(["hunt", "spec.toml", "--json"]) == 2
    out, err = capsys.readouterr()
    assert json.loads(out)["error"].startswith(f"Internal error: {type(error).__name__}")
    assert "Traceback" in err


@pytest.mark.parametrize("package", ["cyclopts", "numpy"])
def test_so_does_a_broken_install(tmp_path, monkeypatch, package):
    (tmp_path / f"{package}.py").write_text("raise ImportError('broken: ' + __file__)")
    monkeypatch.setenv("PYTHONPATH", str(tmp_path), prepend=os.pathsep)
    done = run("recheck", "findings", "--json", cwd=tmp_path)
    assert done.status == 2
    assert json.loads(done.out) == {"error": f"Internal error: ImportError: broken: {package}.py"}


def test_a_gate_fails_if_the_hunt_never_played(tmp_path, monkeypatch, capsys):
    outcome = hunt_here(spec_for(), tmp_path, budget=1)
    assert outcome.inconclusive
    monkeypatch.setattr(breakplay, "run_hunt", lambda *_, **__: outcome)
    assert commands.run(["hunt", "spec.toml", "--fail-on-finding"]) == 1
    assert outcome.inconclusive in capsys.readouterr().err
    assert commands.run(["hunt", "spec.toml"]) == 0
