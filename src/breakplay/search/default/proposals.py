"""What to try next: from a cell of the archive, or from an entrant in a race."""

from __future__ import annotations

import random

import numpy as np

from breakplay.game import Inputs
from breakplay.search.default.archive import Visit
from breakplay.search.default.courses import span, tighten
from breakplay.search.default.edits import Editor
from breakplay.search.default.parts import Parts
from breakplay.search.default.racing import Entrant
from breakplay.search.default.run import Run


class Proposer:
    def __init__(self, editor: Editor, length: int, dice: random.Random, parts: Parts) -> None:
        self._editor, self._length, self._dice, self._parts = editor, length, dice, parts

    def explore(self, visit: Visit, prefix_is_free: bool) -> tuple[Inputs, bool]:
        """Inputs that go on from a cell, and whether they reach it by the known way."""
        dice, parts, length = self._dice, self._parts, self._length
        run, at = visit.run, visit.steps
        if parts.tighten and dice.random() < 0.5:
            run = tighten(run, at, visit.view, dice) or run
            at = min(at, run.steps)
        if parts.repeat and dice.random() < 0.3:
            return self._editor.repeat(run, at), run is visit.run
        if dice.random() < 0.3:  # The cell may be a dead end that an earlier turn avoids.
            at -= span(dice, min(at, length / 8))
        # A prefix that must be paid for is worth a longer try.
        reach = max(4, int(0.3 * length if prefix_is_free else max(at, 0.5 * length)))
        inputs = self._editor.extend(run.inputs[:at], min(reach, length - at))
        return inputs, run is visit.run and at == visit.steps

    def edit(self, parent: Entrant) -> tuple[Inputs, Run]:
        """An edit of `parent`, and the run in whose world it must prove itself first.

        That is a world in which the parent failed, so one run rejects most useless edits.
        """
        hits = [run for run in parent.runs if run.hit]
        run = self._dice.choice([run for run in parent.runs if not run.hit] or hits)
        return self._varied(parent.inputs, run, hits), run

    def _varied(self, inputs: Inputs, run: Run, hits: list[Run]) -> Inputs:
        dice, editor, length = self._dice, self._editor, self._length
        # Inputs after this point seldom matter.
        end = max([run.nearest_at, *(hit.steps for hit in hits)]) + 2
        end = max(1, run.steps if run.lost else min(end, run.steps))
        at = dice.randrange(end)
        if dice.random() < 0.4:  # Just before it came nearest, or was lost.
            mark = run.steps if run.lost and dice.random() < 0.5 else run.nearest_at
            at = max(0, mark - span(dice, length / 4))
        roll, from_nearest = dice.random(), dice.random() < 0.5
        if roll < (0.08 if hits else 0.3):
            at = min(max(at, run.nearest_at), length - 1) if from_nearest else at
            return editor.extend(inputs[:at], length - at)
        if roll > 0.83 and run.steps and self._parts.repeat:
            return editor.repeat(run, run.nearest_at if from_nearest else min(at + 1, run.steps))
        for _ in range(5):
            edited = dice.choice(editor.edits)(inputs, at)
            while dice.random() < 0.2:
                edited = dice.choice(editor.edits)(edited, dice.randrange(end))
            if not np.array_equal(edited[: run.steps], inputs[: run.steps]):
                break
        return edited
