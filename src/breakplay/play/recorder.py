"""Play one run and keep everything that a person may want to see of it."""

from __future__ import annotations

import contextlib
import io
import math
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from breakplay.errors import describe_exception
from breakplay.game import State
from breakplay.game.controls import plain
from breakplay.game.masks import chosen
from breakplay.game.protocol import offers
from breakplay.play.clocks import is_time_name
from breakplay.play.faults import GameFault
from breakplay.play.player import Job, Player
from breakplay.play.pool import Pool
from breakplay.play.recording import Recording
from breakplay.search.protocol import Fault
from breakplay.spec import runtime
from breakplay.spec.monitor import Reading

MAX_FRAMES = 300
MAX_SIDE = 640
_FEW_SERIES = 4


def record_all(
    pool: Pool, jobs: Sequence[Job], pictures: bool = True, fault: Fault | None = None
) -> list[Recording]:
    """The first run gets the pictures. One that crashes or hangs is shown up to that step.

    `fault` is how the first run is known to end. A run that cannot be recorded is left out.
    """
    if fault:
        first = _up_to(pool, jobs[0], fault, pictures)
        return [*([] if isinstance(first, Fault) else [first]), *record_all(pool, jobs[1:], False)]
    for job in jobs:
        pool.submit(record, job, pictures and job is jobs[0])
    answers = [_taken(pool) for _ in jobs]
    for index, (job, answer) in enumerate(zip(jobs, answers, strict=True)):
        if isinstance(answer, Fault):
            answers[index] = _again(pool, job, answer, pictures and not index)
    return [answer for answer in answers if isinstance(answer, Recording)]


def _again(pool: Pool, job: Job, fault: Fault, pictures: bool) -> Recording | Fault:
    if pictures:  # The drawing itself may be what fails.
        pool.submit(record, job, False)
        if isinstance(plain_run := _taken(pool), Recording):
            return replace(plain_run, render_problem=str(fault))
        fault = plain_run
    return _up_to(pool, job, fault, pictures)


def _up_to(pool: Pool, job: Job, fault: Fault, pictures: bool) -> Recording | Fault:
    for drawn in dict.fromkeys((pictures, False)) if fault.step else ():
        pool.submit(record, job, drawn, fault)
        if isinstance(recording := _taken(pool), Recording):
            return recording
    return fault


def _taken(pool: Pool) -> Recording | Fault:
    try:
        recording: Recording = pool.take()
    except GameFault as error:
        return error.fault
    return recording


def record(player: Player, job: Job, pictures: bool, fault: Fault | None = None) -> Recording:
    """The series are the [watch] values, what the spec reads, the score and the distance.

    The step of `fault` is listed among the actions, and not played.
    """
    spec, game = player.spec, player.game
    whole = player.as_played(job)
    job = job._replace(inputs=whole[: fault.step - 1] if fault else whole, exact=True)
    rows: list[dict[str, float]] = []
    frames: list[tuple[int, bytes]] = []
    problems: list[str] = []
    read = list(spec.game_names())
    stride = math.ceil(len(whole) / MAX_FRAMES)
    pictures = pictures and offers(game, "render")

    def draw() -> None:
        try:
            if pictures and not problems and (picture := game.render()) is not None:
                frames.append((len(rows) - 1, _png(picture)))
        except Exception as error:
            problems.append(describe_exception(error))

    def watch(action: Any, state: State, reward: float, reading: Reading) -> None:
        if not rows:
            free = (n for n in state if isinstance(n, str) and n not in (*read, *spec.watch))
            spare = (
                name
                for name in free
                if math.isfinite(_number(state[name])) and not is_time_name(name)
            )
            read.extend(list(spare)[: max(0, _FEW_SERIES - len(read) - len(spec.watch))])
        row = {name: _number(v) for name, v in zip(player.monitor.shown, reading[3], strict=True)}
        row |= {name: _number(state.get(name)) for name in read}
        near, gap, row["score"] = reading[2][:3]
        if spec.target.near not in row:
            row["near" if spec.target.near else "distance to the target"] = (
                near if spec.target.near else gap if gap < runtime.FAR else math.nan
            )
        rows.append(row)
        if (len(rows) - 1) % stride == 0:
            draw()

    result = player.play(job._replace(drawn=pictures), watch).result
    if result.steps % stride:
        draw()
    played = whole[: result.steps] if result.played is None else result.played
    if fault and result.ending == "limit":
        fatal = whole[result.steps].tolist()
        with contextlib.suppress(Exception):  # Asking for the mask may be what fails.
            fatal = chosen(player.controls, legal, fatal) if (legal := player.legal()) else fatal
        played = np.vstack((played, [fatal]))
    series = {name: [float(row[name]) for row in rows] for name in rows[0]}
    return Recording(
        job.seed,
        result.hit,
        result.steps,
        plain(player.controls.actions(played)),
        player.controls.labels(played),
        {name: values for name, values in series.items() if not np.isnan(values).all()},
        [] if problems else frames,
        problems[0] if problems else None,
        fault,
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
