"""A Gymnasium environment's action masks, followed up through its wrappers."""

from __future__ import annotations

import copy
from itertools import pairwise
from typing import Any

import gymnasium
import numpy as np
from gymnasium import spaces

from breakplay.adapters.layers import own
from breakplay.core.masks import MASK_KEYS, Legal, both, is_blocked, mask_in, read_mask
from breakplay.errors import GameError


class GymMasks:
    """The masks in `info`, in the observation, and from `action_masks()`. All of them hold."""

    def __init__(self, layers: list[Any]) -> None:
        self.latest: tuple[Any, Any] = None, None
        """The observation and the info."""
        self._space = layers[0].action_space
        self._changes = [a for a, b in pairwise(layers) if a.action_space != b.action_space]
        asked = (x for x in layers if callable(own(x, "action_masks")))
        self._asked = next(asked, None)
        listing = (x for x in layers if callable(own(x, "legal_actions")))
        self._listing = next(listing, None)
        self._recorder = _insert_recorder(layers)

    def legal_actions(self) -> Any:
        legal = self.legal_values()
        return legal and legal[0]

    def legal_values(self) -> Legal | None:
        legal = None
        if self._asked is not None and (mask := self._asked.action_masks()) is not None:
            space = self._asked.action_space
            legal = self._lifted(space, read_mask(space, mask))
            if self._changes and space == self._space:
                return legal
        for mask in self._reported():
            if mask is not None:
                found = self._read(mask)
                legal = found if legal is None else both(legal, found)
        if legal is None and self._listing is not None:
            actions = self._listing.legal_actions()
            if actions is not None and isinstance(self._listing.action_space, spaces.Discrete):
                return self._lifted(self._listing.action_space, [list(actions)])
        return legal

    def save(self) -> Any:
        return copy.deepcopy(self._reported())

    def restore(self, saved: Any) -> None:
        observed, told = ({"action_mask": mask} for mask in saved)
        self.latest = observed, told
        if self._recorder:
            self._recorder.seen = observed

    def _reported(self) -> tuple[Any, Any]:
        obs, info = self.latest
        return mask_in(self._recorder.seen if self._recorder else obs), mask_in(info)

    def _read(self, mask: Any) -> Legal:
        """A reported mask is of the innermost action space that it fits."""
        for wrapper in reversed(self._changes):
            try:
                legal = read_mask(wrapper.env.action_space, mask)
            except GameError:
                continue
            if isinstance(wrapper, gymnasium.ActionWrapper):
                return self._lifted(wrapper.env.action_space, legal)
        return read_mask(self._space, mask)

    def _lifted(self, space: Any, legal: Legal) -> Legal:
        """The outermost actions that wrappers turn into legal ones of `space`."""
        if not self._changes or space == self._space:
            return legal
        count = [wrapper.env.action_space for wrapper in self._changes].index(space) + 1
        above, outer = self._changes[:count], self._space
        plain = all(isinstance(wrapper, gymnasium.ActionWrapper) for wrapper in above)
        if not (plain and isinstance(outer, spaces.Discrete)):
            raise GameError(
                f"{type(above[0]).__name__} changes the action space, so the mask beneath it "
                "cannot be used. Give it an action_masks() method, or set masks = false in [game]."
            )

        def is_legal(action: Any) -> bool:
            for wrapper in above:
                action = wrapper.action(action)
            slots = zip(_numbers(space, action), legal, strict=True)
            return all(not values or value in values for value, values in slots)

        actions = range(int(outer.start), int(outer.start + outer.n))
        return [[] if is_blocked(legal) else list(filter(is_legal, actions))]


def _numbers(space: Any, action: Any) -> list[Any]:
    if isinstance(space, spaces.Dict):
        return [n for key, part in space.items() for n in _numbers(part, action[key])]
    if isinstance(space, spaces.Tuple):
        return [n for pair in zip(space, action, strict=True) for n in _numbers(*pair)]
    return list(np.ravel(action).tolist())


class _ObservationRecorder(gymnasium.ObservationWrapper[Any, Any, Any]):
    """Keeps the latest observation, before a wrapper flattens, stacks or drops the mask in it."""

    seen: Any = None

    def observation(self, observation: Any) -> Any:
        self.seen = observation
        return observation


def _insert_recorder(layers: list[Any]) -> _ObservationRecorder | None:
    def mask_space(layer: Any) -> Any:
        space = getattr(layer, "observation_space", None)
        parts = space.spaces if isinstance(space, spaces.Dict) else {}
        return next((parts[key] for key in MASK_KEYS if key in parts), None)

    for above, below in reversed(list(pairwise(layers))):
        hidden = mask_space(below) is not None and mask_space(above) != mask_space(below)
        if hidden and above.action_space == below.action_space:
            above.env = recorder = _ObservationRecorder(below)
            return recorder
    return None
