"""Results for the terminal."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from breakplay.ghosts.bench.results import GhostResult, Tuning
from breakplay.report.ghosts import words
from breakplay.report.words import clock, count


def ghost_text(result: GhostResult) -> str:
    return "\n".join([*_matches(result), *_totals(result), _report(result.report)])


def tuning_text(tuning: Tuning) -> str:
    best, result = tuning.best, tuning.held_out
    if tuning.hold_out == "time":
        held = "the last third of each match"
    else:
        held = ", ".join(tested.match.name for tested in result.matches)
    return "\n".join(
        [
            f"Best of {count(len(tuning.trials), 'trial')}: {words.settings(best.parameters)}, "
            f"with {words.signed(best.value)} {words.unit(result)} where it was tuned.",
            f"Held out: {held}, on {count(len(result.agent.runs[0]), 'fresh seed')}.",
            *_totals(result),
            _report(tuning.report),
        ]
    )


def _matches(result: GhostResult) -> Iterator[str]:
    for index, tested in enumerate(result.matches):
        match = tested.match
        yield (
            f"{match.name}: {'bot-played, ' if match.bot_played else ''}"
            f"{count(len(match.players), 'player')}, {clock(match.seconds)}, "
            f"{count(len(match.kills), 'recorded kill')}. "
            f"Agent: {words.counts(result.agent.only(index))}."
        )
        if result.agent.spans[index].scenario.rules.settings()["rules"] == "duel":
            yield "  Kills-deaths of players' own tracks in the duel model (real): " + ", ".join(
                f"{c.player} {c.model_kills}-{c.model_deaths} ({c.real_kills}-{c.real_deaths})"
                for c in tested.checks
            )


def _totals(result: GhostResult) -> Iterator[str]:
    for card in filter(None, (result.agent, result.against)):
        rate = card.rate(result.objective)
        yield f"{words.agent_words(card)}: {words.counts(card)}."
        yield f"  {words.signed(rate.value)} {words.unit(result)} ({words.interval(rate)})."
    if lead := result.difference:
        yield f"{words.verdict(result)}: {words.signed(lead.value)} ({words.interval(lead)})."
        yield f"  {words.scope(lead)} {words.more_matches(result)}".rstrip()
    yield from filter(None, [words.floor(result)])
    yield from result.notes
    yield f"Digest: {result.digest}"


def _report(page: Path | None) -> str:
    return f"Report: {page}" if page else "For a report with routes and episodes, add --out DIR."
