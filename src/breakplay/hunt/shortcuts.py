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
        every, start = self._every, None
        data, row = job.inputs.tobytes(), job.inputs.nbytes // len(job.inputs)
        for step in range((len(job.inputs) - 1) // every * every, 0, -every):
            key = job.seed, data[: step * row]
            if start := self._saves.get(key):
                self._saves.move_to_end(key)
                break
        return Job(job.id, job.seed, job.inputs, job.layout, job.exact, start, every, job.trial)

    def add(self, job: Job, saves: list[Save]) -> None:
        data, row = job.inputs.tobytes(), job.inputs.nbytes // len(job.inputs)
        for save in saves:
            key = job.seed, data[: save.step * row]
            if key not in self._saves:
                self._saves[key] = save
                self._bytes += _size(key, save)
        while self._bytes > MAX_BYTES:
            self._bytes -= _size(*self._saves.popitem(last=False))


def _size(key: tuple[int, bytes], save: Save) -> int:
    return len(key[1]) + save.size + len(save.near) + len(save.gap) + _OVERHEAD
