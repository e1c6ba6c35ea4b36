"""All chance comes from the run's seed."""

from __future__ import annotations

import os
import random
from collections.abc import Callable
from typing import Any

import numpy.random

from breakplay.clients.pygame.hooks import before, replace

_FEWEST_BITS = 64


class Chance:
    """`need_seed` is called before the first draw, and must call `seed`."""

    def __init__(self, need_seed: Callable[[], object]) -> None:
        self._need_seed, self._system = need_seed, random.Random(0)
        self._real: list[tuple[Any, dict[str, Any]]] = []
        seed = random.Random.seed

        def seeded(generator: random.Random, a: Any = None, version: int = 2) -> None:
            seed(generator, self._bytes(_FEWEST_BITS // 8) if a is None else a, version)

        replace(random.Random, seed=seeded)
        replace(random, seed=seeded.__get__(random.seed.__self__), _urandom=self._bytes)  # type: ignore[attr-defined]
        replace(os, urandom=self._bytes)
        for module in (random, numpy.random):
            members = {name: getattr(module, name) for name in module.__all__}
            drawing = {n: f for n, f in members.items() if callable(f) and not isinstance(f, type)}
            self._real.append((module, drawing))
            before(need_seed, module, *drawing)

    def seed(self, seed: int) -> None:
        for module, functions in self._real:
            replace(module, **functions)
            module.seed(seed)
        self._system.seed(f"system {seed}")

    def _bytes(self, count: int) -> bytes:
        self._need_seed()
        return self._system.randbytes(count)
