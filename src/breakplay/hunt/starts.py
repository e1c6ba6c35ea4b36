"""Sequences that a user wants a hunt to start from."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from breakplay.errors import BreakplayError
from breakplay.findings.files import load_finding, read_json
from breakplay.findings.finding import Finding
from breakplay.findings.recipes import inputs_of
from breakplay.game import Controls, Inputs
from breakplay.matches.loading import find_matches
from breakplay.play.pool import Pool
from breakplay.play.probe import Profile
from breakplay.spec import Spec

MAX_STARTS = 1000


def read_starts(sources: Sequence[Any], pool: Pool, game: Profile, spec: Spec) -> list[Inputs]:
    """Each source is a list of actions, a finding, a JSON file of either, or a hunt's folder.

    It may also be arena matches, for the tanks game. A sequence that is too long is cut.
    """
    controls, steps, options = game.controls, spec.target.steps, spec.game.options
    sources = [one for source in sources for one in _unfold(source, controls, steps, options)]
    starts = [inputs[:steps] for source in sources for inputs in _read(source, pool, game)]
    if len(starts) > MAX_STARTS:
        raise BreakplayError(f"A hunt can start from {MAX_STARTS} sequences at most.")
    return starts


def _unfold(source: Any, controls: Controls, steps: int, options: Mapping[str, Any]) -> list[Any]:
    folder = isinstance(source, str | Path) and Path(source).is_dir()
    if not folder or not find_matches(source, required=False):
        return [source]
    from breakplay.games.tanks.inputs import recorded_actions

    return recorded_actions(Path(source), controls, options, steps)


def _read(source: Any, pool: Pool, game: Profile) -> Iterator[Inputs]:
    controls = game.controls
    if isinstance(source, np.ndarray):
        yield source
    elif isinstance(source, Finding):
        yield inputs_of(source, pool, game)
    elif not isinstance(source, str | Path):
        yield _from_actions(list(source), controls, "A starting sequence")
    elif (path := Path(source)).is_dir():
        files = sorted(path.glob("*.json"))
        if not files:
            raise BreakplayError(f"{path}: holds no findings to start from.")
        for file in files:
            yield from _read(file, pool, game)
    elif isinstance(document := read_json(path), dict) and "format" in document:
        yield inputs_of(load_finding(path), pool, game)
    else:
        actions = document.get("actions") if isinstance(document, dict) else document
        yield _from_actions(actions, controls, str(path))


def _from_actions(actions: Any, controls: Controls, where: str) -> Inputs:
    if not isinstance(actions, list) or not actions:
        raise BreakplayError(f"{where}: expected a list with one action a step, such as [0, 0, 3].")
    try:
        return controls.inputs(actions)
    except BreakplayError as error:
        raise BreakplayError(f"{where}: {error}") from None
