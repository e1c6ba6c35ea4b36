"""Compare every Atari ROM with its stock Gymnasium environment, seed for seed.

One game plays all the seeds, so whatever a run leaves behind shows in the next. Each run must
start in the same state as stock's and give the same memory, picture, reward, lives and end at
every step. Then saves from along each run are restored, and must go on as the run did.
"""

from __future__ import annotations

import argparse
import time
import zlib
from collections.abc import Iterable, Mapping
from typing import Any

import gymnasium
import numpy as np
from ale_py import registration

from breakplay.adapters.atari import AtariGame

_SAVE_EVERY = 25
_AFTER_RESTORE = 10


def differences(
    rom: str, seeds: Iterable[int], steps: int, options: Mapping[str, Any] = {}
) -> list[str]:
    """Where the game and stock ALE part, with at most one line for each run or save."""
    game = AtariGame(rom, options)
    stock = gymnasium.make(f"ALE/{registration.rom_id_to_name(rom)}-v5", **options)
    memory = stock.unwrapped.ale.getRAM
    found, saves = [], []
    for seed in seeds:
        held = np.random.default_rng(seed).integers(stock.action_space.n, size=steps // 3)
        actions = held.repeat(3).tolist()
        stock.reset(seed=seed)
        if not np.array_equal(game.reset(seed)["ram"], memory()):
            found.append(f"seed {seed}: the start")
            continue
        run: list[Any] = []
        for step, action in enumerate(actions):
            if step % _SAVE_EVERY == 0:
                saves.append((seed, step, game.save(), actions, run))
            screen, reward, ended, cut, info = stock.step(action)
            run.append((memory().tobytes(), info["lives"], reward, ended or cut))
            if _step(game, action) != run[-1] or zlib.crc32(game.render()) != zlib.crc32(screen):
                found.append(f"seed {seed}: step {step + 1}")
                break
            if ended or cut:
                break
    for number, (seed, step, saved, actions, run) in enumerate(reversed(saves)):
        if number % 3 == 0:  # A restore may follow a reset as well as a step.
            game.reset(seed)
        game.restore(saved)
        due = run[step : step + _AFTER_RESTORE]
        if [_step(game, action) for action in actions[step : step + len(due)]] != due:
            found.append(f"seed {seed}: the save at step {step}")
    return found


def _step(game: AtariGame, action: int) -> tuple[Any, ...]:
    state, reward, done = game.step(action)
    return state["ram"].tobytes(), state["lives"], reward, done


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.atari", description=__doc__)
    parser.add_argument("roms", nargs="*", help="by default all")
    parser.add_argument("--seeds", type=int, default=3)
    parser.add_argument("--steps", type=int, default=150)
    options = parser.parse_args()
    roms = options.roms or [
        spec.kwargs["game"] for name, spec in gymnasium.registry.items() if name.startswith("ALE/")
    ]
    began, failed = time.process_time(), 0
    for rom in roms:
        if found := differences(rom, range(options.seeds), options.steps):
            failed += 1
            print(f"{rom} differs: {'; '.join(found)}", flush=True)
    print(
        f"{len(roms) - failed} of {len(roms)} ROMs equal stock ALE on {options.seeds} seeds of "
        f"{options.steps} steps, in {time.process_time() - began:.0f} s of CPU time."
    )
    raise SystemExit(bool(failed))


if __name__ == "__main__":
    main()
