"""The stills in docs/img, from the stored recipes."""

from __future__ import annotations

import numpy as np
from PIL import Image

from benchmarks.soccer.tables import ROOT, kept
from breakplay.bundled.soccer import Soccer
from tests.exploits.quality.soccer import play, scores

_LAST_THIRD, _HALF = slice(420, None), slice(270, None)
# The hunt, the part of the pitch, and the steps to show; negative ones count from the goal.
_STRIPS = {
    "feint": (("soccer", "balanced", 0), _LAST_THIRD, (-20, -16, -8, -1)),
    "chase": (("soccer_chase", "pressing", 1), _HALF, (4, 10, 16, -1)),
}


def _frames(spec: str, tactic: str, seed: int) -> list[np.ndarray]:
    hunts = {(row["spec"], row["tactic"], row["seed"]): row for row in kept("recipes")}
    game, actions = Soccer(tactic=tactic), hunts[spec, tactic, seed]["actions"]
    scoring = next(run for run in range(100) if scores(game, run, actions))
    return [game.render() for _ in play(game, scoring, actions)]


def main() -> None:
    folder = ROOT / "docs" / "img"
    folder.mkdir(exist_ok=True)
    Image.fromarray(Soccer().render()).save(folder / "soccer-kickoff.png", optimize=True)
    for name, (hunt, part, steps) in _STRIPS.items():
        frames = _frames(*hunt)
        stills = [
            np.pad(frames[step][:, part], ((0, 0), (2, 2), (0, 0)), constant_values=255)
            for step in steps
        ]
        Image.fromarray(np.hstack(stills)).save(folder / f"soccer-{name}.png", optimize=True)
