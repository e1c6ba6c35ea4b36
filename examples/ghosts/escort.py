"""A world of your own. Try: breakplay tune MATCH --world examples/ghosts/escort.py:Escort"""

import math
import random


class Escort:
    """A drone keeps `leash` away from a player. Its lamp lights only from 250 to 350 away."""

    parameters = {"leash": (0.0, 1000.0)}  # noqa: RUF012
    ticks_per_second = 4

    def __init__(self, match, leash=600.0):
        self.leash = leash

    def begin(self, ghosts, seed):
        self.name = random.Random(seed).choice(sorted(ghosts) or [None])
        self.at, self.lit, self.until = (0.0, 0.0, 0.0), 0, ghosts.time + 10

    def tick(self, ghosts):
        if (player := ghosts.get(self.name)) and player.alive:
            gap = math.dist(self.at, player.position) or 1.0
            share = max(-150, min(gap - self.leash, 150)) / gap  # It flies 600 a second.
            self.at = [a + (b - a) * share for a, b in zip(self.at, player.position, strict=True)]
            self.lit += 250 <= math.dist(self.at, player.position) <= 350
        return self.lit / 4 if ghosts.time >= self.until else None
