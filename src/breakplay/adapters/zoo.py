"""One seat of a PettingZoo environment as a `Game`. A policy, or chance, plays the others."""

from __future__ import annotations

import copy
import inspect
from collections.abc import Callable, Mapping
from typing import Any

import numpy as np
from gymnasium.spaces import Discrete

from breakplay.adapters.layers import action_names, layers_of, own, steps_per_second
from breakplay.core import Controls, State
from breakplay.core.game import as_reward
from breakplay.core.masks import Legal, both, chosen, is_blocked, mask_in, read_mask
from breakplay.errors import GameError, did_you_mean, suggest

Policy = Callable[[Any, Any, list[int] | None, np.random.Generator], Any]
"""From an observation, the agent, its legal actions and a generator, to an action."""

_KEYS = ("seat", "others")
_MOST_TURNS = 100_000


def open_seat(
    env: Any, table: Any, load: Callable[[str], Any], masks: bool = True
) -> PettingZooGame:
    """`table` is the option `pettingzoo`, and `load` finds what "file.py:name" refers to."""
    table = {} if table is None else table
    if not isinstance(table, Mapping):
        raise GameError('the option pettingzoo must be a table, such as { seat = "player_0" }.')
    for key in table.keys() - _KEYS:
        raise GameError(f'the option pettingzoo has no key "{key}".{suggest(key, _KEYS)}')
    others = table.get("others", "random")
    if not isinstance(others, str):
        raise GameError(f'others must be "random" or "file.py:name", not {others!r:.60}.')
    policy = None if others == "random" else load(others)
    try:
        if policy:
            inspect.signature(_fresh(policy)).bind(None, None, None, None)
    except TypeError:
        raise GameError(
            f"{others} must be a function of (observation, agent, legal, rng), or a class "
            "without arguments whose __call__ takes those."
        ) from None
    kind = _AecGame if hasattr(env, "agent_iter") else _ParallelGame
    return kind(env, _agent(list(env.possible_agents), table.get("seat", 0)), policy, masks)


def _agent(agents: list[Any], seat: Any) -> Any:
    """The agent that `seat` names, by its name or else by its index."""
    if seat in agents:
        return seat
    if type(seat) is int and 0 <= seat < len(agents):
        return agents[seat]
    names = list(map(str, agents))
    raise GameError(
        f"there is no seat {seat!r:.60}.{did_you_mean(str(seat), names)} "
        f"The agents are: {', '.join(names) or 'none':.300}."
    )


def _fresh(policy: Any) -> Any:
    return policy() if isinstance(policy, type) else policy


class PettingZooGame:
    """Reports the seat's `obs`, the keys of its info, and `scores`: every agent's rewards so far.

    A step is one action of the seat, and all that the others do until it can act again.
    """

    def __init__(self, env: Any, seat: Any, policy: Any, masks: bool) -> None:
        self._env, self._seat, self._policy, self._masks = env, seat, policy, masks
        self._core = env.unwrapped
        self._spaces: dict[Any, Any] = {}
        self._controls: dict[Any, Controls] = {}
        layers = layers_of(env)
        self._asked = next((x for x in layers if callable(own(x, "action_masks"))), None)
        self.action_space = space = env.action_space(seat)
        self.steps_per_second = steps_per_second(layers)
        self.close = env.close
        alike = (layer for layer in layers if layer.action_space(seat) == space)
        self.action_names = action_names(alike, space)
        if isinstance(space, Discrete):
            self.legal_actions = self._legal_actions
        else:
            self.legal_values = self._legal_values
        # The mode cannot be set later: many of these games prepare for it when they are made.
        if getattr(self._core, "render_mode", None) == "rgb_array":
            self.render = env.render

    def reset(self, seed: int) -> State:
        # A stream of its own, or the others' choices would follow the game's own noise.
        self._rng = np.random.default_rng([seed, 0x5EA7])
        self._players: dict[Any, Policy] = {}
        self._scores = dict.fromkeys(self._env.possible_agents, 0.0)
        self._observation: Any = None
        self._info: Mapping[str, Any] = {}
        self._unpaid, self._done = 0.0, False
        self._why = False, False
        self._start(seed)
        return self._state()

    def step(self, action: Any) -> tuple[State, float, bool]:
        if not self._done:  # The game can be over before the seat's first turn.
            self._play(action)
        reward, self._unpaid = self._unpaid, 0.0
        return self._state(), reward, self._done

    def why_done(self) -> tuple[bool, bool]:
        """A seat that has left the game for neither reason counts as terminated."""
        return self._why if any(self._why) else (True, False)

    def _start(self, seed: int) -> None:
        raise NotImplementedError

    def _play(self, action: Any) -> None:
        raise NotImplementedError

    def _state(self) -> State:
        return {"scores": dict(self._scores), **self._info, "obs": self._observation}

    def _pay(self, rewards: Mapping[Any, Any]) -> None:
        for agent, reward in rewards.items():
            self._scores[agent] = self._scores.get(agent, 0.0) + as_reward(reward)
        self._unpaid += as_reward(rewards.get(self._seat, 0.0))

    def _choice(self, agent: Any, observation: Any, info: Mapping[str, Any]) -> Any:
        """The action of an agent other than the seat."""
        if agent not in self._spaces:  # A copy, because seeding it must not touch the game's.
            self._spaces[agent] = copy.deepcopy(self._env.action_space(agent))
        space, legal = self._spaces[agent], self._legal(agent, observation, info)
        if agent not in self._players:
            self._players[agent] = _fresh(self._policy) or self._chance(space)
        if legal and is_blocked(legal):
            return self._idle(agent)
        if isinstance(space, Discrete):
            actions = legal[0] if legal else None
            everything = range(int(space.start), int(space.start + space.n))
            return self._players[agent](observation, agent, list(actions or everything), self._rng)
        if legal and self._policy is None:
            controls = self._controls_of(agent)
            row = controls.sample(self._rng, 1)[0].tolist()
            for slot, values in enumerate(legal):
                if values:
                    row[slot] = controls.low[slot] + self._rng.integers(len(values))
            return controls.action(chosen(controls, legal, row))
        return self._players[agent](observation, agent, None, self._rng)

    def _chance(self, space: Any) -> Policy:
        if isinstance(space, Discrete):
            return lambda _, __, legal, rng: legal[rng.integers(len(legal))] if legal else None
        space.seed(int(self._rng.integers(2**31)))
        return lambda *_: space.sample()

    def _controls_of(self, agent: Any) -> Controls:
        if agent not in self._controls:
            self._controls[agent] = Controls(self._env.action_space(agent))
        return self._controls[agent]

    def _idle(self, agent: Any) -> Any:
        """What is sent for an agent that may do nothing: as in Gymnasium, the first action."""
        controls = self._controls_of(agent)
        return controls.action(np.where(controls.choice, controls.low, controls.rest).tolist())

    def _legal(self, agent: Any, observation: Any, info: Mapping[str, Any]) -> Legal | None:
        legal = None
        for mask in (mask_in(observation), mask_in(info), self._ask(agent)):
            if mask is not None:
                try:
                    found = read_mask(self._env.action_space(agent), mask)
                except GameError:
                    if self._masks:
                        raise
                else:
                    legal = found if legal is None else both(legal, found)
        return legal

    def _ask(self, agent: Any) -> Any:
        """The mask from `action_masks(agent)`, or from `action_masks()` for all or for the turn."""
        if self._asked is None:
            return None
        ask = self._asked.action_masks
        if inspect.signature(ask).parameters:
            return ask(agent)
        masks = ask()
        by_agent = isinstance(masks, Mapping) and masks.keys() <= {*self._env.possible_agents}
        return masks.get(agent) if by_agent else masks

    def _legal_values(self) -> Legal | None:
        return None if self._done else self._legal(self._seat, self._observation, self._info)

    def _legal_actions(self) -> Any:
        legal = self._legal_values()
        return legal and legal[0]

    def _never(self) -> GameError:
        return GameError(f"{self._seat} did not get to act in {_MOST_TURNS:,} turns of the others.")


class _AecGame(PettingZooGame):
    """A seat in an AEC environment, where agents act in turn."""

    def _start(self, seed: int) -> None:
        self._env.reset(seed=seed)
        self._wait()

    def _play(self, action: Any) -> None:
        self._env.step(action)
        self._pay(self._env.rewards)
        self._wait()

    def _wait(self) -> None:
        env = self._env
        for _ in range(_MOST_TURNS):
            if not env.agents:
                self._done = True
                return
            agent = env.agent_selection
            observation, _, terminated, truncated, info = env.last()
            if agent == self._seat:
                self._observation, self._info = observation, info
                self._why = bool(terminated), bool(truncated)
                self._done = any(self._why)
                return
            if terminated or truncated:
                env.step(None)
            else:
                env.step(self._choice(agent, observation, info))
                self._pay(env.rewards)
        raise self._never()


class _ParallelGame(PettingZooGame):
    def _start(self, seed: int) -> None:
        result = self._env.reset(seed=seed)
        if not (isinstance(result, tuple) and len(result) == 2):
            raise GameError(f"reset() must return (observations, infos), not {result!r:.80}.")
        self._see(*result)
        self._wait()

    def _play(self, action: Any) -> None:
        self._round(action)
        self._wait()

    def _wait(self) -> None:
        """The seat may join later, and a mask that allows nothing means that it is not its turn."""
        for _ in range(_MOST_TURNS):
            self._done = self._done or not self._env.agents
            if self._done:
                return
            if self._seat not in self._env.agents:
                self._round(None)
            elif self._masks and is_blocked(self._legal_values() or []):
                self._round(self._idle(self._seat))
            else:
                return
        raise self._never()

    def _round(self, action: Any) -> None:
        env, seat, seated = self._env, self._seat, self._seat in self._env.agents
        actions = {
            agent: action
            if agent == seat
            else self._choice(agent, self._observations[agent], self._infos.get(agent, {}))
            for agent in env.agents
        }
        observations, rewards, terminations, truncations, infos = env.step(actions)
        self._see(observations, infos)
        self._pay(rewards)
        gone = seated and seat not in env.agents
        self._why = bool(terminations.get(seat)), bool(truncations.get(seat))
        self._done = gone or any(self._why)

    def _see(self, observations: Mapping[Any, Any], infos: Mapping[Any, Any]) -> None:
        self._observations, self._infos = observations, infos
        self._observation = observations.get(self._seat, self._observation)
        self._info = infos.get(self._seat, self._info)
