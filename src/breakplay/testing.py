"""A conformance suite for games. It needs pytest.

class TestMyGame(GameConformance):
    def make_game(self):
        return MyGame()
"""

from __future__ import annotations

import pickle
from collections.abc import Iterator, Mapping
from itertools import chain
from types import SimpleNamespace
from typing import Any

import numpy as np
import pytest

from breakplay.adapters.opening import as_game
from breakplay.core import Controls
from breakplay.core.game import as_reward, offers
from breakplay.core.masks import legal_now
from breakplay.exploits.checks import contract
from breakplay.exploits.checks.statelog import REWARD, StateLog, divergence
from breakplay.exploits.play.clocks import ClockLog
from breakplay.recipes import Sequence

__all__ = ["GameConformance"]


class GameConformance:
    """Override `make_game` to return a new `Game`, or a Gymnasium or PettingZoo environment."""

    steps = 60
    """The length of the runs that are compared."""

    def make_game(self) -> Any:
        raise NotImplementedError

    @pytest.fixture
    def game(self) -> Iterator[Any]:
        game: Any = as_game(self.make_game())
        yield game
        if offers(game, "close"):
            game.close()

    def test_reset_and_step_report_named_values(self, game: Any) -> None:
        state = game.reset(1)
        assert isinstance(state, Mapping), f"reset() must return a dict, not {state!r:.80}"
        for outcome in self._play(game, 1):
            assert len(outcome) == 3, "step() must return (state, reward, done)"
            state, reward, done = outcome
            assert isinstance(state, Mapping), "the state must be a dict"
            _none(contract.outcome_breach(state, as_reward(reward)))
            assert isinstance(done, bool | np.bool_), "done must be True or False"

    def test_a_seed_repeats(self, game: Any) -> None:
        for seed in (0, 2**31 - 1):
            self._same(
                game, seed, self._run(game, seed), self._run(game, seed), "two runs with one seed"
            )

    def test_a_run_leaves_nothing_behind(self, game: Any) -> None:
        first = self._run(game, 1)
        for seed in (2, 3, 4):
            self._run(game, seed)
        self._same(game, 1, first, self._run(game, 1), "a first run and the same run after others")

    def test_legal_actions_are_in_the_action_space(self, game: Any) -> None:
        game.reset(1)
        for done in chain([False], (outcome[-1] for outcome in self._play(game, 1))):
            if not done and (legal := _legal(game)) is not None:
                assert len(legal), "a game that is not done needs a legal action"
                _none(contract.legal_breach(game, legal))

    def test_render_draws_and_changes_nothing(self, game: Any) -> None:
        expected = self._run(game, 1)
        self._same(
            game, 1, expected, self._run(game, 1, drawn=True), "runs with and without render()"
        )

    def test_restore_equals_replay(self, game: Any) -> None:
        assert offers(game, "save") == offers(game, "restore"), "save and restore come as a pair"
        if not offers(game, "save"):
            return
        for seed in (1, 2, 3):
            expected = self._run(game, seed)
            middle = expected.last // 2
            game.reset(seed)
            run = self._play(game, seed)
            for _ in range(middle):
                next(run)
            saved = pickle.dumps(game.save())
            self._run(game, seed + 10)
            game.restore(pickle.loads(saved))
            rest = StateLog(first=middle + 1)
            for outcome in run:
                _add(rest, outcome)
            self._same(game, seed, expected, rest, "plain replay and a restored run")

    def _play(self, game: Any, seed: int) -> Iterator[Any]:
        controls = Controls(game.action_space)
        screen = SimpleNamespace(controls=controls, may_mask=True, legal=lambda: legal_now(game))
        recipe = Sequence.random(controls, np.random.default_rng(seed), self.steps)
        for outcome in map(game.step, recipe.start(screen).actions()):
            yield outcome
            if outcome[-1]:
                return

    def _run(self, game: Any, seed: int, drawn: bool = False) -> StateLog:
        states = StateLog()
        states.add(game.reset(seed))
        for outcome in self._play(game, seed):
            _add(states, outcome)
            if drawn:
                _none(contract.picture_breach(contract.picture(game)))
        return states

    def _same(self, game: Any, seed: int, first: StateLog, second: StateLog, what: str) -> None:
        apart = divergence(first, second) and divergence(first, second, self._clocks(game, seed))
        assert not apart, f"{what} differ {apart}"

    def _clocks(self, game: Any, seed: int) -> set[str]:
        """The values that hold a wall clock, which no two runs share."""
        logs = ClockLog(None), ClockLog(None, pause=True)
        for log in logs:
            log.add(game.reset(seed))
            for outcome in self._play(game, seed):
                log.add(outcome[0])
        return {str(path[0]) for path in logs[0].clocks(logs[1])}


def _legal(game: Any) -> list[Any] | None:
    legal = game.legal_actions() if offers(game, "legal_actions") else None
    return None if legal is None else list(legal)


def _add(states: StateLog, outcome: Any) -> None:
    states.add({**outcome[0], REWARD: outcome[1]})


def _none(breach: str | None) -> None:
    assert not breach, breach
