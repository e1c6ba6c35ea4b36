"""The results of `ghost` and `tune`."""

from __future__ import annotations

import hashlib
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Literal, NamedTuple

from breakplay.ghosts.agents.choice import Range, Value
from breakplay.ghosts.bench.checking import CheckedMatch
from breakplay.ghosts.bench.episodes import Episode, Playthrough
from breakplay.ghosts.bench.intervals import Estimate, Series, estimate, growth_needed
from breakplay.ghosts.bench.scenario import Span


class Objective(NamedTuple):
    """What a kill and a death are worth. More is better."""

    kill: int
    death: int
    words: str


OBJECTIVES = {
    "score": Objective(1, -1, "kills less deaths"),
    "kills": Objective(1, 0, "kills"),
    "survival": Objective(0, -1, "survival points (-1 a death)"),
    "action": Objective(1, 1, "kills and deaths"),
}


@dataclass(frozen=True)
class Scorecard:
    """One agent's playthroughs, and their totals. `runs[span][seed]` is one playthrough."""

    agent: str
    parameters: Mapping[str, Value]
    spans: Sequence[Span] = field(repr=False)
    runs: Sequence[Sequence[Playthrough]] = field(repr=False)
    is_world: bool = False
    """Whether it is of a user's world, which has scores and knows no kills."""

    @property
    def score(self) -> float:
        """The sum of its episodes' scores. For an agent, that is its kills less its deaths."""
        return math.fsum(episode.score for episode in self.all_episodes())

    @property
    def kills(self) -> int:
        return sum(episode.outcome == "kill" for episode in self.all_episodes())

    @property
    def deaths(self) -> int:
        return sum(episode.outcome == "death" for episode in self.all_episodes())

    @property
    def episodes(self) -> int:
        return sum(1 for _ in self.all_episodes())

    @property
    def digest(self) -> str:
        digests = "".join(run.digest for runs in self.runs for run in runs)
        return hashlib.sha256(digests.encode()).hexdigest()

    def all_episodes(self) -> Iterator[Episode]:
        return (episode for runs in self.runs for run in runs for episode in run.episodes)

    def only(self, span: int) -> Scorecard:
        return replace(self, spans=[self.spans[span]], runs=[self.runs[span]])

    def opponents(self) -> dict[str, tuple[int, int]]:
        """Its kills of each player, and its deaths by them."""
        counts = Counter((episode.opponent, episode.outcome) for episode in self.all_episodes())
        names = sorted({name for span in self.spans for name in span.scenario.history.players})
        return {name: (counts[name, "kill"], counts[name, "death"]) for name in names}

    def rate(
        self, objective: str, less: Scorecard | None = None, since: Sequence[float] = ()
    ) -> Estimate:
        """The objective a minute; or its lead over an agent on the same spans and seeds.

        `since` has, for each span, the second from which it counts.
        """
        kill, death, _ = OBJECTIVES[objective]
        worth = {"kill": kill, "death": death, "end": 0}
        series = []
        for index, span in enumerate(self.spans):
            start, stop = since[index] if since else span.seconds[0], span.seconds[1]
            # More seeds make a match's mean surer. They are not more matches.
            gains = [
                (
                    episode.end,
                    sign * worth.get(episode.outcome, episode.score) / len(card.runs[index]),
                )
                for sign, card in ((1, self), (-1, less))
                if card
                for run in card.runs[index]
                for episode in run.episodes
                if episode.end >= start or not since
            ]
            series += [Series(span.scenario.original, start, stop, gains)] * (start < stop)
        return estimate(series)


Verdict = Literal["better", "worse", "inconclusive"]


@dataclass(frozen=True)
class GhostResult:
    seed: int
    ghosts: str
    objective: str
    matches: Sequence[CheckedMatch] = field(repr=False)
    """One for each of the agent's spans."""
    agent: Scorecard
    against: Scorecard | None
    notes: tuple[str, ...]
    floor: Scorecard | None
    """That of an agent which does not move. A user's world has none."""
    unseen: Sequence[float] = field(repr=False)
    """For each span, the second from which neither agent was tuned on it."""
    report: Path | None = None

    @property
    def score(self) -> float:
        return self.agent.score

    @property
    def kills(self) -> int:
        return self.agent.kills

    @property
    def deaths(self) -> int:
        return self.agent.deaths

    @property
    def episodes(self) -> int:
        return self.agent.episodes

    @property
    def digest(self) -> str:
        return self.agent.digest

    @property
    def difference(self) -> Estimate | None:
        """The agent's lead over the one that it was run against, where neither was tuned.

        With no such play it is over all of it, and has no interval.
        """
        agent, against, objective = self.agent, self.against, self.objective
        if against is None:
            return None
        if any(first < s.seconds[1] for first, s in zip(self.unseen, agent.spans, strict=True)):
            return agent.rate(objective, against, self.unseen)
        return replace(agent.rate(objective, against), low=None, high=None)

    @property
    def more_matches(self) -> int | None:
        """If the verdict is inconclusive: about how many would settle a lead of this size."""
        if self.verdict != "inconclusive" or not self.difference:
            return None
        growth, pairs = (
            growth_needed(self.difference),
            zip(self.unseen, self.agent.spans, strict=True),
        )
        matches = len({span.scenario.original for first, span in pairs if first < span.seconds[1]})
        return max(1, math.ceil(matches * (growth - 1))) if growth else None

    @property
    def verdict(self) -> Verdict | None:
        if (lead := self.difference) is None:
            return None
        if lead.low is not None and lead.low > 0:
            return "better"
        return "worse" if lead.high is not None and lead.high < 0 else "inconclusive"


class Candidate(NamedTuple):
    """One set of parameters that a tuning tried."""

    parameters: Mapping[str, Value]
    value: float
    """The objective a minute, on the play that was tuned on."""
    kills: int
    deaths: int


@dataclass(frozen=True)
class Tuning:
    search: str
    ranges: Mapping[str, Range]
    hold_out: str
    tuned_on: Sequence[Span] = field(repr=False)
    trials: Sequence[Candidate] = field(repr=False)
    best: Candidate
    held_out: GhostResult
    """The best parameters against the baseline, on play and seeds that the search never saw."""
    report: Path | None = None
