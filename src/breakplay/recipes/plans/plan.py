"""A plan as a recipe."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Any

from breakplay.core.controls import Controls
from breakplay.core.recipe import InputLimits, Pass, Screen
from breakplay.recipes.plans import simplify
from breakplay.recipes.plans.playback import PlanPlayback
from breakplay.recipes.plans.stages import Stages, expressions
from breakplay.spec.readout import values_in


@dataclass(frozen=True)
class Plan:
    stages: Stages
    steps: int
    """It is over after so many, or when its last stage ends."""
    limits: InputLimits = field(default_factory=InputLimits)
    jitter_seed: int | None = None
    """What its timing errors are drawn from. Without one, it makes none."""
    watches = True

    @property
    def key(self) -> bytes:
        return repr(self).encode()

    @property
    def rules(self) -> int:
        """Its tests, whether they choose a move or end a stage."""
        return sum(len(stage.tests) for stage in self.stages)

    @property
    def values(self) -> list[str]:
        """Those that it reads."""
        read = (value for text in expressions(self.stages) for value in values_in(text))
        return list(dict.fromkeys(read))

    def start(self, screen: Screen, skipped: int = 0, memory: Any = None) -> PlanPlayback:
        assert not skipped, "a plan has no prefix, so no saved state stands in for one"
        return PlanPlayback(self.stages, self.steps, self.limits, self.jitter_seed, screen)

    def prefix(self, steps: int) -> None:
        return None

    def lasting(self, steps: int) -> Plan:
        return replace(self, steps=steps)

    def fitted(self, limits: InputLimits) -> Plan:
        return replace(self, limits=limits)

    def shaken(self, limits: InputLimits, seed: int) -> Plan:
        if not limits.jitter:
            return self
        return replace(self, limits=replace(self.limits, jitter=limits.jitter), jitter_seed=seed)

    def complexity(self, controls: Controls) -> float:
        parts = simplify.complexity, simplify.awkwardness
        return sum(part(self.stages, controls) for part in parts)

    def passes(self, controls: Controls, bold: bool = False, masked: bool = False) -> list[Pass]:
        return [partial(_simpler, edits, controls) for edits in simplify.PASSES]


def _simpler(edits: simplify.Edits, controls: Controls, plan: Plan) -> Iterator[Plan]:
    size = plan.complexity(controls)
    for stages in dict.fromkeys(edits(plan.stages, controls)):
        if (edit := replace(plan, stages=stages)).complexity(controls) < size:
            yield edit
