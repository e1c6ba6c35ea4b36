"""An exploration's findings and missed goals, in words."""

from __future__ import annotations

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from breakplay.exploits.explore.outcome import Approach, Exploration
from breakplay.exploits.findings import Evidence, Finding
from breakplay.report import words
from breakplay.report.explore.compare import value_text

_NOUNS = {"never": "broken rule", "trap": "trap", "crash": "crash", "hang": "hang"}


@dataclass(frozen=True)
class Ticket:
    evidence: Evidence
    name: str
    """Of its `[never]` or `[reach]`, or a fault's cause."""
    expression: str | None
    at: dict[str, Any]
    stage: dict[str, Any]

    @property
    def finding(self) -> Finding:
        return self.evidence.finding

    @property
    def number(self) -> str:
        return self.finding.file.stem.removeprefix("finding-")

    @property
    def title(self) -> str:
        titles = {
            "never": f"“{self.name}” happens",
            "reach": f"“{self.name}” can be reached",
            "trap": "The player can get stuck",
            "crash": f"The game crashes: {self.name}",
            "hang": "The game hangs",
        }
        return titles[self.finding.kind]

    @property
    def where(self) -> str:
        return where(self.at, self.stage)


def tickets(exploration: Exploration) -> list[Ticket]:
    """In the order of `exploration.evidence`."""
    spec, found = exploration.spec, []
    for item in exploration.evidence:
        finding, group = item.finding, item.finding.group
        name = finding.fault.cause if finding.fault else str(group.get("name", finding.kind))
        expression = {"never": spec.never, "reach": spec.reach}.get(finding.kind, {}).get(name)
        found.append(
            Ticket(item, name, expression, group.get("at") or {}, group.get("stage") or {})
        )
    return found


def missed(exploration: Exploration) -> dict[str, Approach | None]:
    """Each goal that was not reached, with the run that came nearest."""
    names = [name for name, is_reached in exploration.reached.items() if not is_reached]
    return {name: exploration.nearest.get(name) for name in names}


def where(at: Mapping[str, Any], stage: Mapping[str, Any] | None = None) -> str:
    parts = [
        f"{name} = {'missing' if value is None else _coordinate(value)}"
        for name, value in at.items()
        if name
    ]
    parts += [f"{name} = {value_text(value)}" for name, value in (stage or {}).items()]
    return ", ".join(parts)


def headline(exploration: Exploration) -> str:
    if not exploration.last.runs and not exploration.evidence:
        return "Nothing was played"
    kinds = Counter(finding.kind for finding in exploration.findings)
    parts = [
        words.count(kinds[kind], noun).replace("crashs", "crashes")
        for kind, noun in _NOUNS.items()
        if kinds[kind]
    ]
    rules = {f.group.get("name") for f in exploration.findings if f.kind == "never"}
    if kinds["never"] > len(rules):
        parts[0] = f"{words.count(len(rules), 'rule')} broken in {kinds['never']} places"
    if goals := len(missed(exploration)):
        parts.append(f"{words.count(goals, 'goal')} not reached")
    if not parts:
        return f"Nothing wrong was found in {words.count(exploration.cells, 'cell')}"
    return " and ".join(filter(None, [", ".join(parts[:-1]), parts[-1]]))


def _coordinate(value: Any) -> str:
    return f"{value + 0.0:.6g}" if isinstance(value, int | float) else str(value)
