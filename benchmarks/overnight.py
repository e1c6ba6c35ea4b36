"""Long hunts: speed-up from many workers, memory and disk over time, and the journal's cost."""

from __future__ import annotations

import argparse
import contextlib
import heapq
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Iterator
from dataclasses import replace
from itertools import product
from pathlib import Path
from typing import Any

from breakplay.adapters import open_game
from breakplay.exploits.hunt.hunt import Hunt
from breakplay.exploits.hunt.options import HuntOptions, width_for
from breakplay.exploits.play.host import GameHost
from breakplay.exploits.play.player import Player
from breakplay.exploits.search import STRATEGIES
from breakplay.spec import Spec, load_spec, spec_from_tables
from breakplay.workers.host import Answer, Call
from breakplay.workers.pool import InlinePool
from breakplay.workers.processes import ProcessPool
from tests.exploits.quality.inline import hunt_inline

_TASKS = Path(__file__).parent / "tasks"
_STEP_SECONDS = 0.005
_NEVER = "step > 1e9"


class Sleepy:
    """A task's game, with a wait in each step and without saved states."""

    def __init__(self, task: str, seconds: float) -> None:
        self._seconds = seconds
        self._game: Any = open_game(load_spec(_TASKS / f"{task}.toml"))
        self.action_space, self.reset = self._game.action_space, self._game.reset

    def step(self, action: Any) -> Any:
        if self._seconds:
            time.sleep(self._seconds)
        return self._game.step(action)


def _changed(task: str, **changes: dict[str, Any]) -> Spec:
    spec = load_spec(_TASKS / f"{task}.toml")
    tables = spec.tables()
    for name, keys in changes.items():
        tables[name] = keys if name == "game" else {**tables.get(name, {}), **keys}
    return spec_from_tables(tables, spec.name, spec.folder)


@contextlib.contextmanager
def _hunt_options(spec: Spec, seed: int, budget: int, workers: int) -> Iterator[HuntOptions]:
    with tempfile.TemporaryDirectory() as name:
        folder, make = Path(name), STRATEGIES["default"]
        hunt = HuntOptions(spec, folder, "default", make, seed, budget, None, 1, workers)
        yield replace(
            hunt, goes_as_far_as="proof", journal=folder / "answers", width=width_for(workers)
        )


def speedup(options: argparse.Namespace) -> None:
    """Time to a confirmed finding on workers that have started, against one worker's time.

    One worker would take hours. Its time is its steps, counted in a hunt without the wait, times
    the measured length of the wait. That leaves out its overhead, which flatters no result.
    """
    began = time.monotonic()
    for _ in range(200):
        time.sleep(_STEP_SECONDS)
    step, default = (time.monotonic() - began) / 200, STRATEGIES["default"]
    print("| task | workers | steps / one's | seconds | speed-up | of linear |")
    for task, workers in product(options.tasks, options.workers):
        seeds, awake = range(options.seeds), _sleepy(task, 0)
        alone = sum(hunt_inline(awake, default, seed, options.budget).steps for seed in seeds)
        with ProcessPool(GameHost(_sleepy(task, _STEP_SECONDS)), workers) as pool:
            started: set[int] = set()
            while len(started) < workers:
                for _ in range(workers):
                    pool.submit((_process_id, ()))
                started.update(pool.take().value for _ in range(workers))
            spec, steps, seconds = _sleepy(task, _STEP_SECONDS), 0, 0.0
            for seed in seeds:
                with _hunt_options(spec, seed, options.budget, workers) as hunt:
                    last = Hunt(hunt).run(lambda *_, on=pool: contextlib.nullcontext(on)).last
                pool.drop_waiting()
                while len(pool):
                    pool.take()
                steps, seconds = steps + last.steps, seconds + last.seconds
            ratio = alone * step / seconds
            print(
                f"| {task} | {workers} | {steps / alone:.2f} "
                f"| {seconds / len(seeds):.0f} | {ratio:.1f} | {ratio / workers:.0%} |",
                flush=True,
            )


def ceiling(options: argparse.Namespace) -> None:
    """The same speed-up on a simulated clock: what the search allows, on any machine."""
    print("| task |", *(f"{n} workers |" for n in options.workers))
    for task in options.tasks:
        spec, alone, cells = _sleepy(task, 0), 0, []
        for workers in (1, *options.workers):
            steps = ticks = 0
            for seed in range(options.seeds):
                pool = _Clocks(spec, [workers])
                with _hunt_options(spec, seed, options.budget, workers) as hunt:
                    steps += Hunt(replace(hunt, journal=None)).run(lambda *_, on=pool: on).steps
                ticks += pool.now[0]
            alone = alone or steps
            cells.append(f"{alone / ticks:.1f} ({steps / alone:.2f}) |")
        print(f"| {task} |", *cells[1:], flush=True)


class _Clocks(InlinePool[Player]):
    """For each number of workers, a clock that only the game's steps move."""

    def __init__(self, spec: Spec, workers: list[int]) -> None:
        super().__init__(GameHost(spec))
        self.now, self._asked = [0] * len(workers), deque[list[int]]()
        self._free = [[0] * count for count in workers]

    def submit(self, call: Call) -> None:
        self._asked.append(self.now.copy())
        super().submit(call)

    def take(self) -> Answer:
        answer = super().take()
        for clock, (asked, free) in enumerate(zip(self._asked.popleft(), self._free, strict=True)):
            end = max(asked, free[0]) + answer.steps
            heapq.heapreplace(free, end)
            self.now[clock] = max(self.now[clock], end)
        return answer

    def drop_waiting(self) -> None:
        self._asked.clear()
        super().drop_waiting()


def _sleepy(task: str, seconds: float) -> Spec:
    options = {"task": task, "seconds": seconds}
    game = {"python": "benchmarks.overnight:Sleepy", "options": options}
    return _changed(task, game=game)


def _process_id(player: object) -> int:
    time.sleep(0.1)
    return os.getpid()


def endurance(options: argparse.Namespace) -> None:
    """A hunt by the command line for a target that never holds."""
    import psutil

    spec = _changed(options.task, target={"unwanted": _NEVER})
    tables = spec.tables()
    tables["game"] = {"python": str(spec.folder / tables["game"]["python"])}
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        (folder / "long.toml").write_text(
            "".join(
                f"[{table}]\n" + "".join(f"{k} = {json.dumps(v)}\n" for k, v in keys.items())
                for table, keys in tables.items()
            )
        )
        command = [sys.executable, "-m", "breakplay", "hunt", "long.toml", "--out", "out", "--json"]
        flags = ["--time", f"{options.minutes}m", "--workers", "1"]
        hunt = psutil.Popen(
            [*command, *flags], cwd=folder, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL
        )
        print("| minute | the hunt, MB | its workers, MB | most on disk, MB |")
        began = time.monotonic()
        for minute in range(1, options.minutes + 1):
            peaks = [0, 0, 0]
            while time.monotonic() < began + 60 * minute:
                time.sleep(1)
                with contextlib.suppress(psutil.Error, OSError):
                    others = sum(p.memory_info().rss for p in hunt.children(recursive=True))
                    disk = sum(file.stat().st_size for file in folder.rglob("*"))
                    peaks = list(map(max, peaks, (hunt.memory_info().rss, others, disk)))
            print(f"| {minute} |", *(f"{peak / 1e6:.0f} |" for peak in peaks), flush=True)
        print(f"{json.loads(hunt.communicate()[0])['steps']:,} game steps")


def journal(options: argparse.Namespace) -> None:
    """CPU time of the hunt's own process, which bounds a fast game, with and without a journal."""
    print("| task | CPU with / without | bytes a step | seconds to resume, a million steps |")
    for task in options.tasks:
        spec, ratios = _changed(task, target={"unwanted": _NEVER}), []
        for seed in range(options.seeds):
            with _hunt_options(spec, seed, options.budget, 1) as hunt:
                assert hunt.journal
                costs = []
                for attempt in (replace(hunt, journal=None), hunt, hunt):  # The last resumes.
                    began = time.process_time()
                    steps = Hunt(attempt).run().steps
                    costs.append(time.process_time() - began)
                ratios.append(costs[1] / costs[0])
                size = hunt.journal.stat().st_size / steps
        resume = costs[2] / steps * 1e6
        print(f"| {task} | {statistics.median(ratios):.2f} | {size:.1f} | {resume:.1f} |")


def main() -> None:
    parts = {part.__name__: part for part in (speedup, ceiling, endurance, journal)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=list(parts))
    parser.add_argument("--tasks", nargs="+", default=["route", "market"])
    parser.add_argument("--task", default="market", help="for endurance")
    parser.add_argument("--minutes", type=int, default=20)
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--budget", type=int, default=300_000)
    parser.add_argument("--workers", type=int, nargs="+", default=[8, 32])
    options = parser.parse_args()
    parts[options.what](options)


if __name__ == "__main__":
    main()
