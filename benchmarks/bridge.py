"""A hunt through the bridge, against a bare batched loop over the same game.

The bare loop has none of breakplay's code in it: it sends each whole sequence in one message and
parses the replies. Clock speeds need an idle machine; processor time is shown for a busy one.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import shutil
import socket
import subprocess
import tempfile
import time
from collections import deque
from importlib.resources import files
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import psutil

from breakplay import load_spec, run_hunt
from breakplay.adapters.bridge import launch_of
from breakplay.exploits.hunt.outcome import Progress
from breakplay.spec import Spec, spec_from_tables

_EXAMPLES = Path(__file__).parents[1] / "examples"


class Speed(NamedTuple):
    """Steps for each second of the clock, and of processor time in all the processes together."""

    clock: float
    processor: float


def moment(steps: int) -> tuple[int, float, float]:
    me, used = psutil.Process(), 0.0
    for process in (me, *me.children(recursive=True)):
        with contextlib.suppress(psutil.NoSuchProcess):  # Its parent has counted it.
            used += sum(process.cpu_times()[:4])
    return steps, time.perf_counter(), used


def between(first: tuple[int, float, float], last: tuple[int, float, float]) -> Speed:
    steps, clock, processor = (b - a for a, b in zip(first, last, strict=True))
    return Speed(steps / clock, steps / processor)


def random_runs(hello: dict[str, Any], length: int, count: int) -> list[list[Any]]:
    """Inputs held for four steps each."""
    rng, holds = np.random.default_rng(0), (count, length // 4 + 1)
    if "actions" in hello:
        held = rng.integers(len(hello["actions"]), size=holds)
    else:
        held = rng.integers(2, size=(*holds, len(hello["buttons"])))
    return held.repeat(4, axis=1)[:, :length].tolist()


class Replies:
    """It sleeps while replies gather, as the bridge does. Without that, the bridge beats it."""

    def __init__(self, connection: socket.socket) -> None:
        self._connection, self._rest, self._line_seconds = connection, b"", 0.0
        self._lines: deque[bytes] = deque()

    def next(self, coming: int) -> Any:
        if not self._lines:
            began = time.perf_counter()
            if coming > 2 and (nap := min(coming * self._line_seconds / 2, 0.005)) > 0.00005:
                time.sleep(nap)
            while not self._lines:
                if not (data := self._connection.recv(1 << 16)):
                    raise SystemExit("The game ended.")
                *whole, self._rest = (self._rest + data).split(b"\n")
                self._lines.extend(whole)
            if coming > 2:
                self._line_seconds = (time.perf_counter() - began) / len(self._lines)
        return json.loads(self._lines.popleft()[2:].decode())


def bare(spec: Spec, steps: int) -> Speed:
    launch, length = launch_of(spec.game, spec.folder), spec.target.steps
    with socket.create_server(("127.0.0.1", 0)) as listener:
        listener.settimeout(60)
        given = {"PORT": str(listener.getsockname()[1]), "TOKEN": "t", "LOG": os.devnull}
        given = {f"BREAKPLAY_{k}": v for k, v in {**given, "OPTIONS": launch.options}.items()}
        quiet: Any = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
        game = subprocess.Popen(launch.command, cwd=spec.folder, env=os.environ | given, **quiet)
        connection = listener.accept()[0]
    connection.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    with game, connection:
        replies = Replies(connection)
        runs, played = random_runs(replies.next(1), length, steps // length), 0
        for seed, actions in enumerate(runs):
            if seed == 10:
                first = moment(played)
            reset, step = {"do": "reset", "seed": seed}, {"do": "step", "actions": actions}
            lines = "".join(json.dumps({"id": 1, **request}) + "\n" for request in (reset, step))
            connection.sendall(lines.encode())
            replies.next(length + 1)
            for coming in range(length, 0, -1):
                played += 1
                if replies.next(coming).get("done"):
                    break
        return between(first, moment(played))


def hunted(spec: Spec, steps: int, strategy: str) -> Speed:
    """One worker, after start-up, with a target that is never reached."""
    tables = spec.tables()
    tables["target"]["unwanted"] = f"({spec.target.unwanted}) and score >= 1000"
    moments: list[tuple[int, float, float]] = []

    def watch(progress: Progress) -> None:
        due = moments[-1][0] + steps // 8 if moments else 10 * spec.target.steps
        if progress.phase == "searching" and progress.steps >= due:
            moments.append(moment(progress.steps))

    with tempfile.TemporaryDirectory() as out:
        hopeless = spec_from_tables(tables, spec.name, spec.folder)
        run_hunt(hopeless, out=out, budget=steps, workers=1, strategy=strategy, on_progress=watch)
    return between(moments[0], moments[-1])


def example(name: str, scratch: Path) -> Spec:
    if name == "godot":
        return load_spec(_EXAMPLES / "godot/high_wall.toml")
    if name != "csharp":
        return load_spec(name)
    shutil.copy(_EXAMPLES / "csharp/duel.toml", scratch)
    sources = _EXAMPLES / "csharp/Duel.cs", files("breakplay") / "clients/Breakplay.cs"
    subprocess.run(["mcs", f"-out:{scratch / 'Duel.exe'}", *map(str, sources)], check=True)
    return load_spec(scratch / "duel.toml")


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.bridge", description=__doc__)
    parser.add_argument(
        "games", nargs="*", default=["godot", "csharp"], help="or specs of games on the socket"
    )
    parser.add_argument("--seconds", type=float, default=3, help="of processor time, for each")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--strategies", nargs="+", default=["default", "random"])
    options = parser.parse_args()
    for name in options.games:
        with tempfile.TemporaryDirectory() as scratch:
            spec = example(name, Path(scratch))
            steps = int(bare(spec, 100 * spec.target.steps).processor * options.seconds)
            rounds = [
                [bare(spec, steps), *(hunted(spec, steps, s) for s in options.strategies)]
                for _ in range(options.rounds)
            ]
        speeds = np.array(rounds)
        clock, processor = np.median(speeds[:, 0], axis=0)
        print(
            f"{name}: bare, {clock:,.0f} steps/s and {1e6 / processor:.0f} us of processor a step"
        )
        shares = np.median(speeds[:, 1:] / speeds[:, :1], axis=0)
        for strategy, (clock, processor) in zip(options.strategies, shares, strict=True):
            print(
                f"  a {strategy} hunt keeps {clock:.0%} by the clock, and "
                f"{processor:.0%} by processor time",
                flush=True,
            )


if __name__ == "__main__":
    main()
