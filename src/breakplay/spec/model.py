"""The tables of a spec and the rule for each key."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Field

from breakplay.errors import SpecError, did_you_mean
from breakplay.spec import syntax
from breakplay.spec.adapter import Adapter
from breakplay.spec.table import Table

MAX_STEPS = 100_000


def _readable(text: str) -> str:
    syntax.parse(text)
    return text


def _testable(text: str) -> str:
    syntax.parse_condition(text)
    return text


Expression = Annotated[str, AfterValidator(_readable)]
Condition = Annotated[str, AfterValidator(_testable)]


class TargetTable(Table):
    unwanted: Condition = Field(examples=['"score >= 1"'])
    abandon: Condition | None = Field(None, examples=['"reward < 0"'])
    near: Expression | None = Field(None, examples=['"abs(x - exit_x)"'])
    steps: int = Field(ge=1, le=MAX_STEPS, examples=["100"])
    rate: float = Field(0.8, gt=0, lt=1, examples=["0.8"])
    kinds: list[Expression] = Field([], max_length=20, examples=['["route"]'])


class PlayerTable(Table):
    """What a person can do, in seconds."""

    shortest_hold: float = Field(0.0, ge=0, le=60, examples=["0.08"])
    inputs_per_second: float | None = Field(None, ge=0.01, le=1000, examples=["6"])
    jitter: float = Field(0.0, ge=0, le=10, examples=["0.03"])


class SearchTable(Table):
    """Confirmation (`reruns`, `keep_hits`), shrinking, runs at once, and `--strategy paper`."""

    reruns: int = Field(100, ge=1, le=10_000, examples=["100"])
    keep_hits: int | None = Field(None, ge=1, examples=["80"])
    shrink_runs: int = Field(2000, ge=0, le=1_000_000, examples=["2000"])
    parallel: int | None = Field(None, ge=1, le=4096, examples=["64"])
    population: int = Field(30, ge=2, le=10_000, examples=["30"])
    offspring: int | None = Field(None, ge=1, le=10_000, examples=["15"])
    tournament: int = Field(3, ge=1, le=10_000, examples=["3"])
    k: int = Field(10, ge=1, le=1000, examples=["10"])
    flag_hits: int | None = Field(None, ge=1, examples=["10"])
    crossover: float = Field(0.5, ge=0, le=1, examples=["0.5"])
    targeted_ratio: float = Field(4.0, ge=0, examples=["4"])
    lose_goal: float | None = Field(None, examples=["1000"])
    lose_from: Literal["previous", "zero"] = Field("previous", examples=['"previous"'])
    position: Literal["any", "earliest"] = Field("any", examples=['"any"'])
    co_targ: int = Field(1, ge=1, examples=["1"])
    m_targ: int = Field(1, ge=1, examples=["1"])
    max_penalty: float | None = Field(None, examples=["1000"])


@dataclass(frozen=True)
class Spec:
    """A checked spec. Get one from `load_spec`."""

    name: str
    folder: Path
    """Where the game's files are looked for."""
    game: Adapter
    watch: Mapping[str, str]
    target: TargetTable
    search: SearchTable
    player: PlayerTable | None = None

    def tables(self) -> dict[str, Any]:
        """All that is needed to play and judge a run, as JSON holds it."""
        game = self.game.model_dump(mode="json", exclude_unset=True)
        tables = {
            "game": {self.game.kind: game.pop(self.game.kind), **game},
            "watch": dict(self.watch),
            "target": self.target.model_dump(mode="json", exclude_none=True),
        }
        if self.player:
            tables["player"] = self.player.model_dump(exclude_unset=True)
        if proof := self.search.model_dump(include={"reruns", "keep_hits"}, exclude_defaults=True):
            tables["search"] = proof
        return tables

    def watch_order(self) -> list[str]:
        return watch_order(self.watch)

    def read_by(self, text: str) -> set[str]:
        """The names that an expression reads, itself or through [watch]."""
        names, waiting = set[str](), [text]
        while waiting:
            new = set(syntax.names(syntax.parse(waiting.pop()))) - names
            names |= new
            waiting += [self.watch[name] for name in new if name in self.watch]
        return names

    def expressions(self) -> list[tuple[str, str]]:
        """Each expression, after the key that holds it."""
        target = self.target
        texts = [(f"[watch] {name}", text) for name, text in self.watch.items()]
        texts += [("[target] unwanted", target.unwanted)]
        texts += [("[target] abandon", target.abandon or ""), ("[target] near", target.near or "")]
        texts += [("[target] kinds", text) for text in target.kinds]
        return [(key, text) for key, text in texts if text]

    def game_names(self) -> dict[str, list[str]]:
        """The values that the game must report, each with the keys that read it."""
        built_in = {*syntax.BUILT_IN, *({*syntax.UNLESS_REPORTED} - {*self.game.sometimes})}
        readers: dict[str, list[str]] = {}
        for key, text in self.expressions():
            for name in syntax.names(syntax.parse(text)):
                if name not in self.watch and name not in built_in:
                    readers.setdefault(name, []).append(key)
        return readers

    def unreported(self, reported: Collection[str]) -> SpecError | None:
        """The problems of names that the game was never seen to report."""
        problems = []
        for name, keys in self.game_names().items():
            if name in reported or name in self.game.sometimes:
                continue
            built_in = *syntax.BUILT_IN, *syntax.UNLESS_REPORTED, "True", "False"
            hint = did_you_mean(name, [*reported, *self.watch, *built_in])
            if keys == ["[target] kinds"] and not hint:
                continue  # Such a value often exists only at the hit.
            listed = f" It reports: {', '.join(sorted(reported)) or 'nothing':.500}."
            rare = f' If it reports "{name}" only rarely, add sometimes = ["{name}"] to [game].'
            problems += [
                f'{self.name}, {key}: the game has no value "{name}".{hint}{listed}'
                + ("" if hint else rare)
                for key in keys
            ]
        return SpecError(*problems) if problems else None


def watch_order(watch: Mapping[str, str]) -> list[str]:
    """The [watch] names, each after those that it reads. Raises `graphlib.CycleError`."""
    reads = {
        name: [other for other in syntax.names(syntax.parse(text)) if other in watch]
        for name, text in watch.items()
    }
    return list(TopologicalSorter(reads).static_order())
