"""Saved states by seed and prefix, so that a shared prefix is played once."""

from __future__ import annotations

from collections import OrderedDict

from breakplay.play.player import Job, Save

MAX_BYTES = 24 << 20
_SAVES_A_RUN = 25
_OVERHEAD = 400


class Shortcuts:
    """Bounded: the saves that were used longest ago go first."""

    def __init__(self, steps: int) -> None:
        self._every = max(2, steps // _SAVES_A_RUN)
        self._saves: OrderedDict[tuple[int, bytes], Save] = OrderedDict()
        self._bytes = 0

    def shorten(self, job: Job) -> Job:
        """The job, starting from the latest save on its way and saving as it goes."""
        for step in range((len(job.inputs) - 1) // self._every * self._every, 0, -self._every):
            key = job.seed, job.inputs[:step].tobytes()
            if key in self._saves:
                self._saves.move_to_end(key)
                return job._replace(start=self._saves[key], save_every=self._every)
        return job._replace(save_every=self._every)

    def add(self, job: Job, saves: list[Save]) -> None:
        for save in saves:
            key = job.seed, job.inputs[: save.step].tobytes()
            if key not in self._saves:
                self._saves[key] = save
                self._bytes += _size(key, save)
        while self._bytes > MAX_BYTES:
            self._bytes -= _size(*self._saves.popitem(last=False))


def _size(key: tuple[int, bytes], save: Save) -> int:
    return len(key[1]) + len(save.state) + len(save.distances) + _OVERHEAD
