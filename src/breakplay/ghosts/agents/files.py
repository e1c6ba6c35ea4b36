"""agent.json: a tuned agent, and what it remembers of the tank maps that it was tuned on."""

from __future__ import annotations

import json
import os
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError

from breakplay.core.files import decode_text
from breakplay.errors import BreakplayError
from breakplay.ghosts.agents.choice import Choice, TunedOn, Value
from breakplay.ghosts.agents.deaths import KillHistory
from breakplay.ghosts.agents.fingerprints import fingerprint
from breakplay.ghosts.matches.header import read_capped

Memories = Mapping[str, Sequence[KillHistory]]
"""Earlier matches, by the text of their map."""

_LARGEST = 64 << 20


class _AgentFile(BaseModel):
    model_config = ConfigDict(allow_inf_nan=False)

    format: Literal["breakplay-agent"]
    version: Literal[1, 2]
    agent: str
    parameters: dict[str, Value]
    earlier: dict[str, list[KillHistory]] = {}
    world: bool = False
    tuned_on: list[TunedOn] = []


def choose(
    agent: str | Path | Callable[..., Any], values: Mapping[str, Value], folder: Path
) -> tuple[Choice, Memories]:
    """The agent of that name, or else the one in that agent.json. `values` override the file's."""
    if callable(agent):
        return Choice(agent, dict(values), folder), {}
    if not str(agent).lower().endswith(".json"):
        return Choice(str(agent), dict(values), folder), {}
    path = folder / agent
    try:
        stored = _AgentFile.model_validate_json(decode_text(read_capped(path, _LARGEST), path))
    except ValidationError as error:
        first = error.errors()[0]
        where = ".".join(map(str, first["loc"])) or "the file"
        raise BreakplayError(
            f"{path} is not an agent that this breakplay can read: {where}: {first['msg']}."
        ) from None
    values, tuned_on = stored.parameters | dict(values), tuple(stored.tuned_on)
    if stored.version == 1:  # What it remembers is what it was tuned on.
        histories = (history for known in stored.earlier.values() for history in known)
        tuned_on = tuple(TunedOn(sorted(fingerprint(history)), 1.0) for history in histories)
    return Choice(stored.agent, values, path.parent, stored.world, tuned_on), stored.earlier


def agent_file(choice: Choice, memories: Memories, folder: Path) -> bytes:
    """The file as it is to stand in `folder`, from which a user's own file is then seen."""
    agent = choice.name
    source, colon, name = (agent, "", "") if choice.spec else agent.rpartition(":")
    if source.endswith(".py") or choice.spec:
        path = (choice.folder / source).resolve()
        if path.drive == folder.resolve().drive:
            path = Path(os.path.relpath(path, folder.resolve()))
        agent = f"{path.as_posix()}{colon}{name}"
    stored = {"format": "breakplay-agent", "version": 2, "agent": agent, "world": choice.is_world}
    return json.dumps(
        {**stored, "parameters": choice.values, "earlier": memories, "tuned_on": choice.tuned_on}
    ).encode()
