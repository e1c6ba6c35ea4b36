"""The demo, checked on the stock environment with none of breakplay's code."""

import json

import gymnasium

from tests.support import ROOT, run


def test_the_demos_finding_scores_in_stock_ale(tmp_path):
    hunt = run("hunt", ROOT / "examples/ice_hockey.toml", "--json", cwd=tmp_path)
    assert hunt.status == 0, hunt.err
    actions = json.loads(hunt.out)["findings"][0]["actions"]
    env = gymnasium.make("ale_py:ALE/IceHockey-v5")
    hits = 0
    for seed in range(1000, 1050):
        env.reset(seed=seed)
        rewards = (env.step(action)[1] for action in actions)
        hits += next((reward for reward in rewards if reward), 0) > 0
    print(f"{hits} of 50")
    assert hits >= 40
