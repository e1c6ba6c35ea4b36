"""The folder that holds a result: its JSON, its report, its episodes and a tuned agent."""

from __future__ import annotations

import json
from dataclasses import replace
from pathlib import Path

from breakplay.core.files import check_output, write_output
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.choice import Choice, TunedOn
from breakplay.ghosts.agents.deaths import KillHistory
from breakplay.ghosts.agents.files import agent_file
from breakplay.ghosts.bench.files import ghost_json, tuning_json
from breakplay.ghosts.bench.results import GhostResult, Tuning
from breakplay.report.ghosts.episodes import write_episodes
from breakplay.report.ghosts.page import EPISODES, render

RESULT, REPORT, AGENT = "result.json", "report.html", "agent.json"

_FORMATS = {"ghost": "breakplay-ghosts", "tune": "breakplay-tuning"}


def claim_folder(out: str | Path | None, command: str) -> Path | None:
    """Raises `BreakplayError` if writing to `out` would replace another command's files."""
    if out is None:
        return None
    folder = Path(out)
    kinds = {RESULT: _FORMATS[command], REPORT: "page", EPISODES: "page"}
    kinds |= {AGENT: "breakplay-agent"} if command == "tune" else {}
    for name, kind in kinds.items():
        check_output(folder / name, kind)
    # Without the result beside it, a page is another command's, and an agent may be the user's.
    taken = [name for name in kinds if (folder / name).exists()]
    if taken and RESULT not in taken:
        raise BreakplayError(
            f"{folder / taken[0]} is not from {command}, and would be overwritten. "
            "Name another folder."
        )
    return folder


def write_ghost_result(result: GhostResult, folder: Path) -> GhostResult:
    result = replace(result, report=folder / REPORT)
    write_output(folder / RESULT, json.dumps(ghost_json(result) | {"report": REPORT}).encode())
    write_output(folder / REPORT, render(result, None))
    write_episodes(result, folder / EPISODES, REPORT)
    return result


def write_tuning(tuning: Tuning, best: Choice, folder: Path) -> Tuning:
    tuning = replace(tuning, report=folder / REPORT)
    memories: dict[str, list[KillHistory]] = {}
    for span in tuning.tuned_on:
        if (map_text := span.scenario.rules.map_text) is not None:
            memories.setdefault(map_text, []).append(span.scenario.history.until(span.seconds[1]))
    write_output(folder / RESULT, json.dumps(tuning_json(tuning) | {"report": REPORT}).encode())
    seen = tuple(
        TunedOn(sorted(span.scenario.fingerprint), span.ticks.stop / span.scenario.tracks.ticks)
        for span in tuning.tuned_on
    )
    best = replace(best, tuned_on=(*best.tuned_on, *seen))
    write_output(folder / AGENT, agent_file(best, memories, folder))
    write_output(folder / REPORT, render(tuning.held_out, tuning))
    write_episodes(tuning.held_out, folder / EPISODES, REPORT)
    return tuning
