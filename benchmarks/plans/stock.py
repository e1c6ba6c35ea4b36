"""A finding in the stock Gymnasium environment, through `player()`."""

from __future__ import annotations

import gymnasium

from breakplay.exploits.findings import Finding

RUNS = 50
STOCK = {
    "flappy_bird": ("flappy_bird_gymnasium:FlappyBird-v0", {"use_lidar": False}, 5),
    "pong": ("ale_py:ALE/Pong-v5", {"obs_type": "ram"}, 2),
    "boxing": ("ale_py:ALE/Boxing-v5", {"obs_type": "ram"}, 10),
    "breakout": ("ale_py:ALE/Breakout-v5", {"obs_type": "ram"}, 5),
}
"""Each with its options, and the score to reach."""


def stock_hits(task: str, finding: Finding) -> int:
    name, options, goal = STOCK[task]
    env, hits = gymnasium.make(name, **options), 0
    for seed in range(RUNS):
        act, (obs, info), reward, score = finding.player(), env.reset(seed=seed), 0.0, 0.0
        lives = info.get("lives")
        while (action := act({**info, "obs": obs, "ram": obs}, reward)) is not None:
            obs, reward, done, _, info = env.step(action)
            score = info.get("score", score + reward)
            is_lost = done or info.get("lives") != lives or (task == "pong" and reward < 0)
            if score >= goal or is_lost:
                break
        hits += score >= goal
    return hits
