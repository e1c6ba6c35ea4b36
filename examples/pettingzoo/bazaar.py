"""Two traders take turns at a gem stall, as a PettingZoo AEC environment. It has one bug.

The stall buys a gem back for what it cost, so trading alone should never make anyone richer.
"""

import numpy as np
from gymnasium import spaces
from pettingzoo import AECEnv

WAIT, HAGGLE, BUY, SELL = range(4)
PURSE, PRICE, STOCK, ROUNDS = 10, 4, 4, 30


class Bazaar(AECEnv):
    metadata = {"name": "bazaar_v0"}  # noqa: RUF012
    action_names = ("wait", "haggle", "buy", "sell")

    def __init__(self, patched=False):
        super().__init__()
        self.patched = patched
        self.possible_agents = ["rival", "player"]
        self.actions = spaces.Discrete(4)
        self.view = spaces.Dict(
            observation=spaces.Box(0, 99, (3,), np.int64), action_mask=spaces.MultiBinary(4)
        )

    def action_space(self, agent):
        return self.actions

    def observation_space(self, agent):
        return self.view

    def reset(self, seed=None, options=None):
        self.rng = np.random.default_rng(seed)
        self.agents = list(self.possible_agents)
        self.agent_selection, self.turns, self.stock = self.agents[0], 0, STOCK
        self.gold = dict.fromkeys(self.agents, PURSE)
        self.offer = dict.fromkeys(self.agents, PRICE)
        self.paid = {agent: [] for agent in self.agents}  # One entry for each gem that it holds.
        self.rewards = dict.fromkeys(self.agents, 0)
        self._cumulative_rewards = dict.fromkeys(self.agents, 0)
        self.terminations = dict.fromkeys(self.agents, False)
        self.truncations = dict.fromkeys(self.agents, False)
        self._report()

    def observe(self, agent):
        gold, gems, offer = self.gold[agent], len(self.paid[agent]), self.offer[agent]
        mask = [True, True, self.stock > 0 and gold >= offer, gems > 0]
        return {
            "observation": np.array([gold, gems, self.stock], np.int64),
            "action_mask": np.array(mask, np.int8),
        }

    def step(self, action):
        agent = self.agent_selection
        if self.truncations[agent]:
            self._was_dead_step(action)
            return
        offer, self.offer[agent] = self.offer[agent], PRICE  # An offer lasts for one turn.
        if action == HAGGLE and self.rng.random() < 0.97:
            self.offer[agent] = PRICE - 1
        elif action == BUY:
            self.gold[agent] -= offer
            self.paid[agent].append(offer)
            self.stock -= 1
        elif action == SELL:
            paid = self.paid[agent].pop()
            # The bug: the refund is the list price, even for a gem that was haggled down.
            self.gold[agent] += paid if self.patched else PRICE
            self.stock += 1
        self.turns += 1
        self.agent_selection = self.agents[self.turns % 2]
        self.truncations = dict.fromkeys(self.agents, self.turns >= 2 * ROUNDS)
        self._report()

    def _report(self):
        self.infos = {
            agent: {"gold": self.gold[agent], "gems": len(self.paid[agent]), "stock": self.stock}
            for agent in self.agents
        }


def collector(observation, agent, legal, rng):
    """The rival: it buys while it can, and now and then sells."""
    if BUY in legal and rng.random() < 0.5:
        return BUY
    return SELL if SELL in legal and rng.random() < 0.2 else WAIT
