"""The report: one page that needs no network and runs no script."""

from __future__ import annotations

from itertools import count
from typing import Any

from breakplay.ghosts.bench.intervals import Estimate
from breakplay.ghosts.bench.results import GhostResult, Tuning
from breakplay.report import words as common
from breakplay.report.ghosts import maps, surface, words
from breakplay.report.ghosts.episodes import labelled_scorecards, outcome_words
from breakplay.report.templating import asset, csp_hash, environment_for
from breakplay.report.viewer import level_of

EPISODES = "episodes.html"


def render(result: GhostResult, tuning: Tuning | None) -> bytes:
    environment = environment_for("breakplay.report.ghosts")
    environment.filters.update(
        clock=common.clock,
        counted=common.count,
        minutes=lambda time: f"{int(time // 60)}:{int(time % 60):02}",
        outcome=outcome_words,
    )
    style = asset("templates/page.css") + asset("ghosts/templates/ghosts.css")
    page = environment.get_template("report.html").render(
        style=style,
        policy=f"default-src 'none'; img-src data:; style-src {csp_hash(style)}; base-uri 'none'",
        result=result,
        tuning=tuning,
        scorecards=labelled_scorecards(result),
        sections=_sections(result),
        bars=_bars(result),
        surface=tuning and surface.surface_of(tuning),
        plot=surface,
        maps=maps,
        words=words,
        episodes=EPISODES,
    )
    return page.encode("utf-8", errors="replace")


def _sections(result: GhostResult) -> list[dict[str, Any]]:
    sections, clips = [], count(1)
    for index, tested in enumerate(result.matches):
        span, level = result.agent.spans[index], level_of(tested.match)
        graph, figures, lists = span.scenario.rules.graph, [], []
        for label, card in labelled_scorecards(result):
            runs = card.runs[index]
            if runs[0].detail:
                figures.append(("routes", label, maps.routes(level, graph, runs)))
            costs = runs[0].detail and runs[0].detail.costs
            if costs and costs != graph.lengths:
                figures.append(("costs", label, maps.costs(level, graph, costs)))
            lists.append((label, [(next(clips), episode) for episode in runs[0].episodes]))
        sections.append(
            {
                "tested": tested,
                "span": span,
                "model": span.scenario.rules.settings(),
                "graph": graph,
                "figures": sorted(figures, key=lambda figure: figure[0] == "costs"),
                "scorecards": [
                    (label, card.only(index)) for label, card in labelled_scorecards(result)
                ],
                "episodes": lists,
            }
        )
    return sections


def _bars(result: GhostResult) -> dict[str, Any]:
    """The difference in all, and in each match, on one scale that holds zero."""
    if result.against is None or result.difference is None:
        return {}
    ours, theirs, objective = result.agent, result.against, result.objective
    rows: list[tuple[str, Estimate]] = [("All", result.difference)]
    for index, span in enumerate(ours.spans if len(ours.spans) > 1 else ()):
        rows.append((span.scenario.name, ours.only(index).rate(objective, theirs.only(index))))
    reach = max(abs(end or 0) for _, one in rows for end in (one.value, one.low, one.high)) or 1
    return {"rows": rows, "at": lambda value: f"{50 + 48 * value / reach:.2f}%"}
