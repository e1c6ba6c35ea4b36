"""The share of hunts solved against game steps."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path

import numpy as np
from matplotlib.figure import Figure
from matplotlib.ticker import EngFormatter, PercentFormatter
from numpy.typing import NDArray

from benchmarks.search.strategies import NAMES
from benchmarks.search.summary import Row, splits

_COLOURS = dict(zip(NAMES, ("#0072b2", "#d55e00", "#777777", "#009e73", "#cc79a7"), strict=True))


def draw(rows: Sequence[Row], path: Path) -> None:
    panels = splits(rows)
    figure = Figure(figsize=(5 * len(panels), 3.8), layout="constrained")
    every = figure.subplots(1, len(panels), sharey=True, squeeze=False)[0]
    for axes, (title, split) in zip(every, panels.items(), strict=True):
        budgets = sorted({row.task.budget for row in split})
        steps = np.geomspace(1000, budgets[-1], 600)
        for name in NAMES:
            if ran := [row for row in split if name in row.records]:
                share = np.mean([_solved_share(row, name, steps) for row in ran], axis=0)
                width = 2.5 if name == "default" else 1.5
                axes.plot(steps, share, label=name, color=_COLOURS[name], linewidth=width)
        for budget in budgets[:-1]:
            axes.axvline(budget, color="#999999", linestyle=":", linewidth=1)
            axes.text(budget, 0.5, "slow games stop", rotation=90, ha="right", va="center", size=8)
        axes.set(title=f"{title} ({len(split)})", xlabel="Game steps, confirmation included")
        axes.set(xscale="log", xlim=(steps[0], steps[-1]), ylim=(-0.02, 1.02))
        axes.xaxis.set_major_formatter(EngFormatter(sep=""))
        axes.yaxis.set_major_formatter(PercentFormatter(1))
        axes.spines[["top", "right"]].set_visible(False)
        axes.grid(alpha=0.25)
    every[0].set_ylabel("Hunts solved (each task weighs the same)")
    every[0].legend(loc="upper left", frameon=False)
    path.parent.mkdir(parents=True, exist_ok=True)
    figure.savefig(path, dpi=130)


def _solved_share(row: Row, strategy: str, steps: NDArray[np.float64]) -> NDArray[np.float64]:
    found = np.array([record.found_at_step or np.inf for record in row.records[strategy]])
    return (found <= steps[:, None]).mean(axis=1)
