"""The results as Markdown."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path

from benchmarks.search.strategies import NAMES
from benchmarks.search.summary import Row, groups, mean_ratio, ratios, splits

BEGIN, END = "<!-- search:begin -->", "<!-- search:end -->"

_LEGEND = """\
Each cell is the median of the game steps to a confirmed finding, confirmation included, and then
the seeds solved. An unsolved hunt counts as the budget; a median that rests on one is marked ≥.
The floor is the median cost of confirming the winning sequence. Ratios are the default's median
over the rival's; their geometric means leave out tasks that nothing solves."""


def markdown(rows: Sequence[Row]) -> str:
    parts = []
    for title, split in splits(rows).items():
        header = [title, "budget", "floor", *NAMES, "default / best rival"]
        parts.append(_table(header, map(_task_line, split)))
    header = ["Geometric means", "tasks", "default / best rival", "default / paper", "worst task"]
    means = [_ratio_line(title, group) for title, group in groups(rows).items() if group]
    parts.append(_table(header, means))
    return "\n\n".join([*parts, _LEGEND])


def insert(text: str, page: Path) -> bool:
    """Put `text` between the page's markers. False if there is no such page or no markers."""
    before, begin, rest = (page.read_text("utf-8") if page.exists() else "").partition(BEGIN)
    _, end, after = rest.partition(END)
    if end:
        page.write_text(f"{before}{begin}\n{text}\n{end}{after}", "utf-8")
    return bool(end)


def _table(header: list[str], lines: Iterable[list[str]]) -> str:
    rule = ["---", *["--:"] * (len(header) - 1)]
    return "\n".join(f"| {' | '.join(cells)} |" for cells in (header, rule, *lines))


def _task_line(row: Row) -> list[str]:
    sizes = [_steps(row.task.budget), _steps(row.floor)]
    return [row.task.name, *sizes, *(_cell(row, name) for name in NAMES), _ratio(row.ratio())]


def _ratio_line(title: str, split: Sequence[Row]) -> list[str]:
    each = ratios(split)
    worst = max(each, key=each.__getitem__, default=None)
    means = [_ratio(mean_ratio(split)), _ratio(mean_ratio(split, ["paper"]))]
    return [title, str(len(each)), *means, f"{worst}, {_ratio(each[worst])}" if worst else "-"]


def _cell(row: Row, strategy: str) -> str:
    if strategy not in row.records:
        return "not run"
    solved, runs = row.solved(strategy), len(row.records[strategy])
    if not solved:
        return f"unsolved (0/{runs})"
    bound = "≥" if solved * 2 <= runs else ""
    return f"{bound}{_steps(row.steps(strategy))} ({solved}/{runs})"


def _steps(steps: float | None) -> str:
    return "-" if steps is None else f"{steps / 1000:,.{int(steps < 10_000)}f}k"


def _ratio(ratio: float | None) -> str:
    return "-" if ratio is None else f"{ratio:.{2 if ratio >= 0.1 else 3}f}"
