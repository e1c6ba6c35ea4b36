"""The results of `ghost` and `tune`."""

from __future__ import annotations

import hashlib
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Literal, NamedTuple

from breakplay.ghosts.agents.choice import Range, Value
from breakplay.ghosts.bench.checking import CheckedMatch
from breakplay.ghosts.bench.episodes import Episode, Playthrough
from breakplay.ghosts.bench.intervals import Estimate, Series, estimate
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
        return Scorecard(self.agent, self.parameters, [self.spans[span]], [self.runs[span]])

    def opponents(self) -> dict[str, tuple[int, int]]:
        """Its kills of each player, and its deaths by them."""
        counts = Counter((episode.opponent, episode.outcome) for episode in self.all_episodes())
        names = sorted({name for span in self.spans for name in span.scenario.history.players})
        return {name: (counts[name, "kill"], counts[name, "death"]) for name in names}

    def rate(self, objective: str, less: Scorecard | None = None) -> Estimate:
        """The objective a minute; or its lead over an agent on the same spans and seeds."""
        kill, death, _ = OBJECTIVES[objective]
        worth = {"kill": kill, "death": death, "end": 0}
        series = []
        for index, span in enumerate(self.spans):
            # More seeds make a match's mean surer. They are not more matches.
            gains = [
                (episode.end, sign * worth[episode.outcome] / len(card.runs[index]))
                for sign, card in ((1, self), (-1, less))
                if card
                for run in card.runs[index]
                for episode in run.episodes
            ]
            series.append(Series(span.scenario.original, *span.seconds, gains))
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
    report: Path | None = None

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
        """The agent's lead over the one that it was run against."""
        return self.agent.rate(self.objective, self.against) if self.against else None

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
