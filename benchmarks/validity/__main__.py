"""The ghost bench, with its defaults, beside live play against the same four bots."""

from __future__ import annotations

import argparse
from itertools import combinations

from scipy.stats import spearmanr

from benchmarks.validity.live import SETTINGS, live, recordings
from breakplay.ghosts.bench.episodes import play_agent
from breakplay.ghosts.bench.preparation import usual_runs
from breakplay.ghosts.bench.results import Scorecard
from breakplay.ghosts.bench.runner import spawn_seeds
from breakplay.ghosts.bench.scenario import in_order, prepare
from breakplay.ghosts.worlds.fights import Duel
from breakplay.ghosts.worlds.protocol import WorldOptions


def bench(name: str, matches: int, ghosts: str) -> dict[str, Scorecard]:
    played = recordings(name, matches)
    spans = in_order(prepare(played, WorldOptions(ghosts == "reactive", Duel())), ())
    seeds = spawn_seeds(0, "ghost", usual_runs(played))
    return {
        agent: Scorecard(
            agent,
            {},
            spans,
            [[play_agent(s.scenario, make, seed) for seed in seeds] for s in spans],
        )
        for agent, make in SETTINGS[name].agents.items()
    }


def main() -> None:
    parser = argparse.ArgumentParser("python -m benchmarks.validity", description=__doc__)
    parser.add_argument("--only", nargs="+", choices=SETTINGS, default=list(SETTINGS))
    parser.add_argument("--matches", type=int, default=6)
    parser.add_argument("--ghosts", default="reactive")
    parser.add_argument("--agents", action="store_true", help="also list each agent's figures")
    options = parser.parse_args()
    print("| setting | rank correlation | pairs that differ live | told apart | called wrong |")
    print("|---|--:|--:|--:|--:|")
    for name in options.only:
        real, cards = live(name), bench(name, options.matches, options.ghosts)
        rates = {agent: card.rate("score").value for agent, card in cards.items()}
        calls = []
        for one, other in combinations(cards, 2):
            (a, a_error), (b, b_error) = real[one], real[other]
            if abs(a - b) > 2 * (a_error**2 + b_error**2) ** 0.5:
                lead = cards[one].rate("score", cards[other])
                calls.append(((lead.low > 0) - (lead.high < 0)) * (1 if a > b else -1))
        rank = spearmanr([real[agent][0] for agent in cards], list(rates.values())).statistic
        print(f"| {name} | {rank:.2f} | {len(calls)} | {calls.count(1)} | {calls.count(-1)} |")
        for agent in sorted(rates, key=real.get) if options.agents else ():
            print(f"  {agent}: {real[agent][0]:+.2f} live, {rates[agent]:+.2f} on the bench")


if __name__ == "__main__":
    main()
