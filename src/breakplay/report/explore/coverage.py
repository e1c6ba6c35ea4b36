"""Whether coverage was still growing, and so what a missing cell means."""

from __future__ import annotations

from bisect import bisect_right
from dataclasses import dataclass

from breakplay.exploits.explore.levelmap import LevelMap
from breakplay.exploits.explore.outcome import Exploration
from breakplay.report.axes import Axis
from breakplay.report.explore.compare import Changes
from breakplay.report.plots import BOX, Plot, plot, stairs
from breakplay.report.words import count, percent

_SLOW = 0.02  # Of all cells, found in the last quarter of the search.


@dataclass(frozen=True)
class Coverage:
    found_at: list[int]
    """In order."""
    end: int
    """Steps that went into proving and shrinking findings are no sign that no cell is left."""

    @classmethod
    def of(cls, exploration: Exploration) -> Coverage:
        found_at = sorted(exploration.map.cells.found_at) if exploration.map else []
        searched = exploration.spent.get("search", exploration.steps)
        return cls(found_at, max([searched, *found_at[-1:]]))

    @property
    def late(self) -> int:
        """Cells found in the last quarter."""
        return len(self.found_at) - bisect_right(self.found_at, self.end * 0.75)

    @property
    def is_growing(self) -> bool:
        return self.late > _SLOW * len(self.found_at)

    @property
    def verdict(self) -> str:
        if not self.found_at:
            return "No cell was found."
        if len(self.found_at) == 1:
            return (
                "The player never left the first cell. Is the game at a menu or in a cutscene, or "
                "is [map] position not the player's?"
            )
        if not self.late:
            return (
                f"Coverage had levelled off: the last new cell came at step "
                f"{self.found_at[-1]:,} of {self.end:,}."
            )
        share = percent(self.late / len(self.found_at))
        late = f"the last quarter of the search found {count(self.late, 'cell')} ({share})"
        if self.is_growing:
            return f"Coverage was still growing: {late}. A larger --budget is likely to find more."
        return f"Coverage had nearly levelled off: {late}."

    def curve(self, earlier: LevelMap | None) -> tuple[Plot, Axis]:
        runs = [self.found_at, *([sorted(earlier.cells.found_at)] if earlier else [])]
        ends = [self.end, *(max(run, default=0) for run in runs[1:])]
        x = Axis.steps(max(ends))
        lines = [
            stairs((end * n / BOX, bisect_right(run, end * n / BOX)) for n in range(BOX + 1))
            for run, end in zip(runs, ends, strict=True)
        ]
        curves = zip(([(0.0, 0.0), *line] for line in lines), ("plain", "miss"), strict=False)
        return plot("Cells found", x, list(curves)), x  # type: ignore[arg-type]


def change_lines(changes: Changes, coverage: Coverage) -> list[str]:
    """The counts, and how far to trust them."""
    if changes.refusal:
        return [f"Not compared with the earlier map. {changes.refusal}"]
    opened, closed = len(changes.opened), len(changes.closed)
    lines = [f"Against the earlier map: {count(opened, 'cell')} opened, {closed:,} closed."]
    if closed and coverage.late:
        lines.append(
            "This search was still finding cells, so a closed cell may well be one that it had "
            "not got to yet."
        )
    elif closed:
        lines.append("A closed cell is one that this search did not get to, which is no proof.")
    if opened:
        lines.append("An opened cell may be one that the earlier search missed.")
    return lines
