"""Command specs, and the whole round of a planted fault, for the bridge's tests."""

import contextlib
import os
import re
import shutil

import pytest

from breakplay import load_spec, recheck_findings
from breakplay.adapters import open_game
from breakplay.exploits.explore.exploring import Explorer
from breakplay.exploits.hunt.options import HuntOptions
from breakplay.exploits.search import DefaultSearch
from breakplay.spec import spec_from_tables
from breakplay.workers.pool import InlinePool
from tests.support import ROOT, hunt_here


def need(*programs):
    for program in programs:
        if not shutil.which(program):
            (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{program} is not on PATH")


def command_spec(folder, command, options=None, *, game=None, **target):
    tables = {
        "game": {"command": command, "options": options or {}, "timeout": 60, **(game or {})},
        "target": {"unwanted": "False", "steps": 40, **target},
    }
    return spec_from_tables(tables, "test.toml", folder)


def opened(*arguments, **keys):
    return contextlib.closing(open_game(command_spec(*arguments, **keys)))


def blocks(page, language):
    text = (ROOT / "docs" / page).read_text(encoding="utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE)


def replace_in(file, old, new):
    text = file.read_text(encoding="utf-8")
    assert text.count(old) == 1
    file.write_text(text.replace(old, new), encoding="utf-8")


def found_shrunk_and_fixed(spec_file, patch, seed=0, shrink_runs=100):
    """Hunt, and recheck before and after `patch()`. Returns the finding."""

    def verdicts():
        rechecks = recheck_findings(out, workers=1, budget=20_000, out=spec_file.parent / "again")
        return [recheck.verdict for recheck in rechecks]

    with spec_file.open("a") as file:
        file.write(f"\n[search]\nshrink_runs = {shrink_runs}\n")
    out = spec_file.parent / "out"
    out.mkdir()
    (finding,) = hunt_here(load_spec(spec_file), out, "default", seed=seed, budget=200_000).findings
    assert finding.proved == 0.8
    assert len(finding.actions) < finding.shrunk_from.steps
    assert verdicts() == ["present"]
    patch()
    assert verdicts() == ["fixed"]
    return finding


def explored_and_hunted_and_fixed(spec_file, patch, budget, seed):
    """The spec's one [never] and its target are found, and then both are fixed by `patch()`."""

    def verdicts():
        again = spec_file.parent / "again"
        return [r.verdict for r in recheck_findings(out, workers=1, budget=budget, out=again)]

    (out := spec_file.parent / "map").mkdir()
    spec = load_spec(spec_file).for_exploring()
    options = HuntOptions(spec, out, "default", DefaultSearch, 0, 8000, findings=1)
    (finding,) = Explorer(options).run(InlinePool).findings
    assert finding.kind == "never"
    assert verdicts() == ["present"]
    found_shrunk_and_fixed(spec_file, patch, seed)
    assert verdicts() == ["fixed"]
