"""Play one run and keep everything that a person may want to see of it."""

from __future__ import annotations

import io
import math
from typing import Any

import numpy as np

from breakplay.errors import describe_exception
from breakplay.game import State
from breakplay.game.controls import plain
from breakplay.game.protocol import offers
from breakplay.play.player import Job, Player
from breakplay.play.recording import Recording
from breakplay.spec import runtime
from breakplay.spec.monitor import Reading

MAX_FRAMES = 300
MAX_SIDE = 640
_FEW_SERIES = 4


def record(player: Player, job: Job, pictures: bool) -> Recording:
    """The series are the [watch] values, what the spec reads, the score and the distance."""
    spec, game = player.spec, player.game
    actions: list[Any] = []
    rows: list[dict[str, float]] = []
    frames: list[tuple[int, bytes]] = []
    problems: list[str] = []
    read = list(spec.game_names())
    stride = math.ceil(len(job.inputs) / MAX_FRAMES)
    pictures = pictures and offers(game, "render")

    def draw() -> None:
        try:
            if pictures and not problems and (picture := game.render()) is not None:
                frames.append((len(actions), _png(picture)))
        except Exception as error:
            problems.append(describe_exception(error))

    def watch(action: Any, state: State, reward: float, reading: Reading) -> None:
        if rows:
            actions.append(plain(action))
        else:
            free = (n for n in state if isinstance(n, str) and n not in (*read, *spec.watch))
            spare = (name for name in free if math.isfinite(_number(state[name])))
            read.extend(list(spare)[: max(0, _FEW_SERIES - len(read) - len(spec.watch))])
        row = {name: _number(v) for name, v in zip(player.monitor.shown, reading[3], strict=True)}
        row |= {name: _number(state.get(name)) for name in read}
        near, gap, row["score"] = reading[2][:3]
        if spec.target.near not in row:
            row["near" if spec.target.near else "distance to the target"] = (
                near if spec.target.near else gap if gap < runtime.FAR else math.nan
            )
        rows.append(row)
        if len(actions) % stride == 0:
            draw()

    result = player.play(job, watch).result
    if len(actions) % stride:
        draw()
    if not player.controls.discrete:  # A game may change the array that it is given.
        actions = plain(player.controls.actions(player.as_played(job)[: len(actions)]))
    series = {name: [float(row[name]) for row in rows] for name in rows[0]}
    return Recording(
        job.seed,
        result.hit,
        result.steps,
        actions,
        player.controls.labels(player.controls.inputs(actions)),
        {name: values for name, values in series.items() if not np.isnan(values).all()},
        [] if problems else frames,
        problems[0] if problems else None,
    )


def _number(value: Any) -> float:
    value = runtime.load(value)
    return float(value) if isinstance(value, float | bool) else math.nan


def _png(picture: Any) -> bytes:
    from PIL import Image

    image = Image.fromarray(np.asarray(picture, dtype=np.uint8)).convert("RGB")
    image.thumbnail((MAX_SIDE, MAX_SIDE))
    out = io.BytesIO()
    image.quantize(256, Image.Quantize.MAXCOVERAGE, dither=Image.Dither.NONE).save(out, "PNG")
    return out.getvalue()
