"""The tables of a spec and the rule for each key."""

from __future__ import annotations

import ast
import os
from collections.abc import Collection, Mapping
from dataclasses import dataclass, field, replace
from graphlib import TopologicalSorter
from pathlib import Path
from typing import Annotated, Any, Literal

from pydantic import AfterValidator, Discriminator, Field, Tag

from breakplay.errors import SpecError, did_you_mean
from breakplay.spec import syntax
from breakplay.spec.adapter import Adapter
from breakplay.spec.properties import Property
from breakplay.spec.table import Table, Text

MAX_STEPS = 100_000
SEES = "[player] sees"


def _readable(text: str) -> str:
    syntax.parse(text)
    return text


def _testable(text: str) -> str:
    syntax.parse_condition(text)
    return text


Expression = Annotated[str, AfterValidator(_readable)]
Condition = Annotated[str, AfterValidator(_testable)]


class TargetTable(Table):
    unwanted: Condition = Field("False", examples=['"score >= 1"'])
    abandon: Condition | None = Field(None, examples=['"reward < 0"'])
    near: Expression | None = Field(None, examples=['"abs(x - exit_x)"'])
    steps: int = Field(200, ge=1, le=MAX_STEPS, examples=["100"])
    rate: float = Field(0.8, gt=0, lt=1, examples=["0.8"])
    kinds: list[Expression] = Field([], max_length=20, examples=['["route"]'])


def _two_corners(bounds: list[float]) -> list[float]:
    if len(bounds) != 4 or bounds[0] == bounds[2] or bounds[1] == bounds[3]:
        raise ValueError(
            "needs x and y of the picture's top left corner, and then of its bottom right. "
            "For example: bounds = [0, 0, 640, 480]"
        )
    return bounds


Size = Annotated[float, Field(ge=1e-9, le=1e12)]
Sizes = Annotated[  # Told apart first, so that a wrong one gets one message.
    Annotated[Size, Tag("one")] | Annotated[list[Size], Tag("each")],
    Discriminator(lambda value: "each" if isinstance(value, list) else "one"),
]
Bounds = Annotated[list[float], AfterValidator(_two_corners)]


class MapTable(Table):
    position: list[Expression] = Field([], min_length=2, max_length=3, examples=['["x", "y"]'])
    cell: Sizes | None = Field(None, examples=["1"])
    stage: list[Expression] = Field([], max_length=20, examples=['["has_key"]'])
    prefer: Expression | None = Field(None, examples=['"hp"'])
    steps: int | None = Field(None, ge=1, le=MAX_STEPS, examples=["400"])
    abandon: Condition | None = Field(None, examples=['"lives < 3"'])
    picture: Text | None = Field(None, examples=['"level.png"'])
    """An image of the level, as seen from the spec's folder."""
    bounds: Bounds | None = Field(None, examples=["[0, 0, 640, 480]"])
    """The position at the picture's top left corner, and then at its bottom right."""

    def sizes(self) -> list[float] | None:
        """Of a cell along each axis, if they are given."""
        if self.cell is None or isinstance(self.cell, list):
            return self.cell
        return [self.cell] * (len(self.position) or 2)


def _seen(sees: Any) -> str | list[str]:
    if sees == "all" or sees == ["all"]:
        return "all"
    if not isinstance(sees, list) or not sees or not all(isinstance(name, str) for name in sees):
        raise ValueError('needs "all" or a list of names. For example: sees = ["x", "boss_x"]')
    for name in sees:
        tree = syntax.parse(name)
        while isinstance(tree, ast.Subscript) and isinstance(tree.slice, ast.Constant):
            tree = tree.value
        if not isinstance(tree, ast.Name):
            raise ValueError(f'"{name:.60}" is not the name of a value. Give it one in [watch].')
    return sees


class PlayerTable(Table):
    """What a person can see and do. Times are in seconds."""

    sees: Annotated[Any, AfterValidator(_seen)] = Field(None, examples=['"all"'])
    reaction: float = Field(0.0, ge=0, le=10, examples=["0.25"])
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
    never: Mapping[str, str] = field(default_factory=dict)
    reach: Mapping[str, str] = field(default_factory=dict)
    map: MapTable = field(default_factory=MapTable.model_construct)

    @property
    def file(self) -> Path | None:
        """Unless it was made from tables."""
        file = self.folder / self.name
        return file if os.path.isfile(file) else None  # noqa: PTH113

    @property
    def has_target(self) -> bool:
        return "unwanted" in self.target.model_fields_set

    @property
    def sees(self) -> str | list[str] | None:
        """What a plan may read: "all", or these values. None if the hunt is blind."""
        sees: str | list[str] | None = self.player.sees if self.player else None
        return sees if self.has_target else None

    def require_target(self) -> None:
        if not self.has_target:
            raise SpecError(
                f'{self.name}, [target] unwanted: missing. For example: unwanted = "score >= 1". '
                'To look for trouble without a target, use "breakplay explore".'
            )

    def for_exploring(self) -> Spec:
        """With no target, so that none ends a run. In a spec that says no more, it is a `never`."""
        target, never, table = self.target, dict(self.never), self.map
        is_for_hunts = self.has_target and bool(never or self.reach or table.position)
        if self.has_target and not is_for_hunts and target.unwanted != "False":
            never["unwanted"] = target.unwanted
        if not is_for_hunts:
            given = target.model_dump(include={"steps", "abandon"}, exclude_unset=True)
            table = MapTable(**given | table.model_dump(exclude_unset=True))
        rate = target.model_dump(include={"rate"}, exclude_unset=True)
        target = TargetTable(**rate).model_copy(
            update={"steps": table.steps} if table.steps else {}
        )
        return replace(self, target=target, never=never, map=table)

    def properties(self) -> list[Property]:
        def counts_time_limit(text: str) -> bool:
            read = self.read_by(text) - self.watch.keys()
            return "done" not in read or not read.isdisjoint(("truncated", "step"))

        kinds: dict[Any, Mapping[str, str]] = {"never": self.never, "reach": self.reach}
        return [
            Property(kind, name, text, counts_time_limit(text))
            for kind, table in kinds.items()
            for name, text in table.items()
        ]

    def tables(self) -> dict[str, Any]:
        """All that is needed to play and judge a run, as JSON holds it."""
        game = self.game.model_dump(mode="json", exclude_unset=True)
        tables = {
            "game": {self.game.kind: game.pop(self.game.kind), **game},
            "watch": dict(self.watch),
            "target": self.target.model_dump(mode="json", exclude_none=True),
        }
        if not self.has_target:
            tables["target"] = self.target.model_dump(exclude_unset=True)
            explored = self.map.model_dump(exclude_unset=True, exclude_none=True)
            tables |= {"never": dict(self.never), "reach": dict(self.reach), "map": explored}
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
        if isinstance(self.sees, list):
            texts += [(SEES, name) for name in self.sees]
        if not self.has_target:
            texts += [(f"[{item.kind}] {item.name}", item.expression) for item in self.properties()]
            texts += [("[map] position", text) for text in self.map.position]
            texts += [("[map] stage", text) for text in self.map.stage]
            texts += [("[map] prefer", self.map.prefer or "")]
            texts += [("[map] abandon", self.map.abandon or "")]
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

    def unreported(self, reported: Collection[str], but: str = "") -> SpecError | None:
        """The problems of names that the game was never seen to report, unless only the key `but`
        reads them."""
        problems = []
        for name, keys in self.game_names().items():
            if name in reported or name in self.game.sometimes or set(keys) == {but}:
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
