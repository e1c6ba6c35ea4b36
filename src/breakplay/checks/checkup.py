"""What a check tells its caller."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(frozen=True)
class Remark:
    code: str
    """Fixed, for programs."""
    message: str
    """What was seen, why it matters and what to do."""


@dataclass(frozen=True)
class Speed:
    """Of the game in one worker, under random play."""

    step_seconds: float
    reset_seconds: float
    steps_per_second: float
    """With the resets between runs."""
    budget: int
    workers: int

    @property
    def budget_seconds(self) -> float:
        """The least that the budget can take: the search needs time too."""
        return self.budget / self.steps_per_second / self.workers

    def __str__(self) -> str:
        return (
            f"A step takes {duration(self.step_seconds)} and a reset "
            f"{duration(self.reset_seconds)}. {counted(self.budget, 'step')} on "
            f"{counted(self.workers, 'worker')} will take at least {duration(self.budget_seconds)}."
        )


@dataclass
class Checkup:
    """A finished check."""

    name: str
    """The spec's file name."""
    problems: list[Remark] = field(default_factory=list)
    """What makes the game or the spec unfit."""
    notes: list[Remark] = field(default_factory=list)
    """What is worth knowing, and may be meant."""
    passed: list[str] = field(default_factory=list)
    """What was found to hold, in words."""
    speed: Speed | None = None
    steps: int = 0
    """Every game step of the runs that ended."""

    @property
    def ok(self) -> bool:
        return not self.problems

    def problem(self, code: str, message: str) -> None:
        self.problems.append(Remark(code, message))

    def note(self, code: str, message: str) -> None:
        self.notes.append(Remark(code, message))


def duration(seconds: float) -> str:
    units = ((172_800, 86_400, "days"), (5400, 3600, "h"), (90, 60, "min"), (1, 1, "s"))
    for least, size, unit in units:
        if seconds >= least:
            return f"{seconds / size:,.{0 if seconds / size >= 10 else 1}f} {unit}"
    return f"{seconds * 1000:.2g} ms" if seconds < 0.0995 else f"{seconds:.1f} s"


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'s' * (number != 1)}"
