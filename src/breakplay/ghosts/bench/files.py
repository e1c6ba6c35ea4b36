"""Results as JSON: what --json prints, and what result.json holds."""

from __future__ import annotations

import dataclasses
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from breakplay.core.privacy import without_paths
from breakplay.ghosts.bench.results import GhostResult, Scorecard, Tuning
from breakplay.ghosts.bench.scenario import Span

VERSION = 1


def ghost_json(result: GhostResult) -> dict[str, Any]:
    lead = result.difference
    return {
        "format": "breakplay-ghosts",
        "version": VERSION,
        **_scorecard(result.agent, result.objective),
        "seed": result.seed,
        "runs": len(result.agent.runs[0]),
        "ghosts": result.ghosts,
        "objective": result.objective,
        "against": result.against and _scorecard(result.against, result.objective),
        "difference": lead and dataclasses.asdict(lead),
        "verdict": result.verdict,
        "more_matches": result.more_matches,
        "floor": result.floor and _scorecard(result.floor, result.objective),
        "matches": [_match(result, index) for index in range(len(result.matches))],
        "notes": list(map(_shareable, result.notes)),
        "report": result.report and str(result.report.resolve()),
    }


def tuning_json(tuning: Tuning) -> dict[str, Any]:
    held_out = tuning.held_out
    return {
        "format": "breakplay-tuning",
        "version": VERSION,
        "agent": held_out.agent.agent,
        "best": _parameters(held_out.agent.parameters),
        "value": tuning.best.value,
        "score": held_out.score,
        "objective": held_out.objective,
        "seed": held_out.seed,
        "search": tuning.search,
        "ranges": dict(tuning.ranges),
        "hold_out": tuning.hold_out,
        "tuned_on": [_span(span) for span in tuning.tuned_on],
        "trials": [trial._asdict() for trial in tuning.trials],
        "held_out": ghost_json(held_out),
        "report": tuning.report and str(tuning.report.resolve()),
    }


def _shareable(text: str) -> str:
    return without_paths(text, Path.cwd())


def _parameters(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: _shareable(one) if isinstance(one, str) else one for name, one in values.items()}


def _counts(card: Scorecard) -> dict[str, Any]:
    return {
        name: getattr(card, name) for name in ("score", "kills", "deaths", "episodes", "digest")
    }


def _scorecard(card: Scorecard, objective: str) -> dict[str, Any]:
    return {
        "agent": card.agent,
        "parameters": _parameters(card.parameters),
        **_counts(card),
        "rate": dataclasses.asdict(card.rate(objective)),
    }


def _span(span: Span) -> dict[str, Any]:
    scenario = span.scenario
    return {
        "name": scenario.name,
        "span": list(span.seconds),
        "level": scenario.level + 1,
        "earlier": list(scenario.earlier_names),
        "model": scenario.rules.settings(),
    }


def _played(card: Scorecard) -> dict[str, Any]:
    return {
        **_counts(card),
        "opponents": {n: {"kills": k, "deaths": d} for n, (k, d) in card.opponents().items()},
        "outcomes": [
            {
                "run": number,
                **episode._asdict(),
                "at": episode.at and [round(value, 3) for value in episode.at],
            }
            for number, run in enumerate(card.runs[0], 1)
            for episode in run.episodes
        ],
    }


def _match(result: GhostResult, index: int) -> dict[str, Any]:
    tested, span = result.matches[index], result.agent.spans[index]
    match, graph = tested.match, span.scenario.rules.graph
    return {
        **_span(span),
        "players": len(match.players),
        "names": list(match.players),
        "seconds": match.seconds,
        "recorded_kills": len(match.kills),
        "bot_played": match.bot_played,
        "warnings": list(map(_shareable, match.warnings)),
        "graph": {"nodes": len(graph.points), "edges": len(graph.edges)},
        "kills_in_sight": tested.kills_in_sight,
        "check": [dataclasses.asdict(check) for check in tested.checks],
        **_played(result.agent.only(index)),
        "against": result.against and _played(result.against.only(index)),
    }
