"""CMA-ES on a linear policy, and PPO. Both read every value, and pass a hunt's own test."""

from __future__ import annotations

import contextlib
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import gymnasium
import numpy as np
from numpy.typing import NDArray

from breakplay.adapters import open_game
from breakplay.core.masks import chosen
from breakplay.exploits.findings.confirm import new_test
from breakplay.exploits.play import Player, Seeds
from breakplay.exploits.play.sampler import Sampler, learn_layout
from breakplay.spec import Spec

Vector = NDArray[np.float64]
Policy = Callable[[Vector], Any]
"""From the values to a row of the controls."""

_HITS_BEFORE_A_TEST, _SURVEY_RUNS, _WORDS = 4, 4, 8
_ROLLOUT, _COPIES = 2048, 8
_FULL_COVARIANCE = 200  # Parameters. Above this, CMA-ES adapts only the diagonal.


class Over(Exception):
    """A policy was confirmed, or the budget is spent."""


@dataclass
class Account:
    left: int
    """Steps."""
    seeds: Seeds
    failed_tests: int = 0
    proof: int | None = None
    """The steps of the test that passed."""


class Trials:
    """A spec's game, which counts its steps. Text values are one-hot."""

    def __init__(self, spec: Spec, account: Account) -> None:
        self._spec, self._account, self._player = spec, account, Player(open_game(spec), spec)
        self.controls = self._player.controls
        first = self._player.reset(0)
        self._words: dict[str, list[str]] = {k: [] for k, v in first.items() if isinstance(v, str)}
        self._layout = learn_layout([{k: v for k, v in first.items() if k not in self._words}])
        self.width = self._layout.width + _WORDS * len(self._words)

    def twin(self) -> Trials:
        """Another copy of the game, on the same account."""
        twin = Trials(self._spec, self._account)
        twin._words = self._words
        return twin

    def fresh_seed(self) -> int:
        return self._account.seeds.fresh()

    def reset(self, seed: int) -> Vector:
        self._memory, self.step_of_run, self.score = self._player.monitor.new_memory(), 0, 0.0
        state = self._player.reset(seed)
        self.gap = self._player.monitor.read(state, 0.0, False, 0.0, 0.0, self._memory)[2][1]
        return self._values(state)

    def step(self, row: Any) -> tuple[Vector, float, str | None]:
        """The values, the game's reward, and "hit", "lost" or "limit" if the run is over."""
        if not self._account.left:
            raise Over
        player = self._player
        if (legal := player.legal()) and legal[0] and row[0] not in legal[0]:
            row = chosen(self.controls, legal, row)
        state, reward, done = player.game.step(self.controls.action(row))
        self._account.left, self.step_of_run = self._account.left - 1, self.step_of_run + 1
        self.score += reward
        now = state, float(reward), float(self.step_of_run), self.score, self._memory, None
        if done:
            why = getattr(player.game, "why_done", lambda: (True, False))()
            hit, abandon, numbers, _ = player.monitor.read_last(*now, why)
        else:
            hit, abandon, numbers, _ = player.monitor.read(*now[:2], False, *now[2:])
        self.gap = numbers[1]
        limit = "limit" if self.step_of_run >= self._spec.target.steps else None
        ending = "hit" if hit is True else "lost" if done or abandon is True else limit
        return self._values(state), float(reward), ending

    def play(self, policy: Policy, seed: int) -> tuple[str, float]:
        """The ending, and the nearest that the run came."""
        values, ending, nearest = self.reset(seed), None, math.inf
        while not ending:
            values, _, ending = self.step(policy(values))
            nearest = min(nearest, self.gap)
        return ending, nearest

    def offer(self, policy: Policy) -> None:
        """Play it again while it hits, and then test it. Raises `Over` if it passes."""
        if all(self._hits(policy) for _ in range(_HITS_BEFORE_A_TEST)):
            account = self._account
            test, before = new_test(self._spec, account.failed_tests), account.left
            while test.passed is None:
                test.add(self._hits(policy))
            if test.passed:
                account.proof = before - account.left
                raise Over
            account.failed_tests += 1

    def _hits(self, policy: Policy) -> bool:
        return self.play(policy, self.fresh_seed())[0] == "hit"

    def _values(self, state: Any) -> Vector:
        sampler = Sampler(self._layout, 1, 1)
        sampler.add([0.0], state)
        hot = np.zeros((len(self._words), _WORDS))
        for row, (name, words) in zip(hot, self._words.items(), strict=True):
            words += [state[name]] * (state[name] not in words)
            row[words.index(state[name]) % _WORDS] = 1
        return np.nan_to_num(np.concatenate((sampler.rows()[0, 1:], hot.ravel())))


def cma_es(trials: Trials, seed: int) -> None:
    """Fitness is the nearest distance, with the game's score and survival to break ties.

    A generation shares one seed. Values are scaled by a few runs of random play, and those that
    never varied there are left out.
    """
    import cma

    controls, rng, seen = trials.controls, np.random.default_rng(seed), []
    for _ in range(_SURVEY_RUNS):
        trials.play(lambda v: seen.append(v) or controls.sample(rng, 1)[0], trials.fresh_seed())
    used = np.std(seen, axis=0) > 0 if trials.width > 32 else np.ones(trials.width, bool)
    mean, spread = np.mean(seen, axis=0)[used], np.std(seen, axis=0)[used]
    spread[spread == 0] = 1
    sizes = np.where(controls.choice, controls.high - controls.low + 1, 1).astype(int)
    slots = list(zip(np.cumsum(sizes), sizes, controls.low, controls.high, strict=True))

    def policy_of(weights: Vector) -> Policy:
        table = weights.reshape(sizes.sum(), -1)

        def policy(values: Vector) -> list[float]:
            out = table[:, 1:] @ ((values[used] - mean) / spread) + table[:, 0]
            return [
                low + out[end - size : end].argmax()
                if size > 1
                else low + (high - low) * (1 + math.tanh(out[end - 1])) / 2
                for end, size, low, high in slots
            ]

        return policy

    def loss(weights: Vector, world: int) -> float:
        ending, nearest = trials.play(policy := policy_of(weights), world)
        tie = 1e-3 * trials.score + 1e-4 * trials.step_of_run * (ending == "lost")
        tie += 0.1 * (ending != "lost")
        if ending == "hit":
            trials.offer(policy)
        return nearest - tie

    count = sizes.sum() * (used.sum() + 1)
    while True:
        options = {"seed": rng.integers(1, 2**31), "verbose": -9, "tolflatfitness": 20}
        options |= {"CMA_diagonal": bool(count > _FULL_COVARIANCE), "tolfun": 0, "tolfunhist": 0}
        search = cma.CMAEvolutionStrategy(np.zeros(count), 1.0, options)
        while not search.stop():
            batch, world = search.ask(), trials.fresh_seed()
            state = np.random.get_state()  # A reset seeds the generator that `cma` draws from.
            losses = [loss(weights, world) for weights in batch]
            np.random.set_state(state)
            search.tell(batch, losses)


class _Env(gymnasium.Env):
    """The reward is the game's, plus the progress towards the target, plus a bonus for a hit."""

    def __init__(self, trials: Trials) -> None:
        self._trials, self.hits, controls = trials, 0, trials.controls
        self.observation_space = gymnasium.spaces.Box(-np.inf, np.inf, (trials.width,), np.float64)
        self.action_space = gymnasium.spaces.Box(-1, 1, (controls.width,))
        if controls.discrete:
            self.action_space = gymnasium.spaces.Discrete(int(controls.high[0]) + 1)

    def row(self, action: Any) -> list[float]:
        if (controls := self._trials.controls).discrete:
            return [int(action)]
        row = controls.low + (controls.high - controls.low) * (np.clip(action, -1, 1) + 1) / 2
        return np.where(controls.whole, row.round(), row).tolist()

    def reset(self, *, seed: Any = None, options: Any = None) -> tuple[Vector, dict[str, Any]]:
        state = np.random.get_state()
        values = self._trials.reset(self._trials.fresh_seed())
        np.random.set_state(state)
        self._scale = 10 / max(self._trials.gap, 1)
        return values, {}

    def step(self, action: Any) -> tuple[Vector, float, bool, bool, dict[str, Any]]:
        before = self._trials.gap
        values, reward, ending = self._trials.step(self.row(action))
        self.hits += ending == "hit"
        reward += self._scale * (before - self._trials.gap)
        reward += {"hit": 10, "lost": -1}.get(ending, 0)
        return values, reward, ending in ("hit", "lost"), ending == "limit", {}


def ppo(trials: Trials, seed: int) -> None:
    """Stable-Baselines3's defaults, with values and rewards normalised.

    After each update in whose runs there was a hit, its likeliest actions are offered for proof.
    """
    import torch
    from stable_baselines3 import PPO
    from stable_baselines3.common.vec_env import DummyVecEnv, VecNormalize

    torch.set_num_threads(1)
    envs = [_Env(trials.twin()) for _ in range(_COPIES)]
    scaled = VecNormalize(DummyVecEnv([lambda env=env: env for env in envs]))
    model = PPO("MlpPolicy", scaled, n_steps=_ROLLOUT // _COPIES, seed=seed, device="cpu")

    def policy(values: Vector) -> list[float]:
        return envs[0].row(model.predict(scaled.normalize_obs(values), deterministic=True)[0])

    while True:
        before = sum(env.hits for env in envs)
        model.learn(_ROLLOUT, reset_num_timesteps=False)
        if sum(env.hits for env in envs) > before:
            trials.offer(policy)


RIVALS = {"cma": cma_es, "ppo": ppo}


def run_rival(name: str, spec: Spec, seed: int, budget: int) -> tuple[int | None, int | None]:
    """The steps to a confirmed policy, and those of its final proof."""
    account = Account(budget, Seeds(seed, "search"))
    with contextlib.suppress(Over):
        RIVALS[name](Trials(spec, account), seed)
    return account.proof and budget - account.left, account.proof
