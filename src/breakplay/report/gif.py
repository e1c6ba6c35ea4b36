"""A run as an animated GIF."""

from __future__ import annotations

import io
from itertools import pairwise
from pathlib import Path

from breakplay.core.files import GIF_COMMENT, write_output
from breakplay.errors import BreakplayError
from breakplay.exploits.play import Recording
from breakplay.report.film import DEFAULT_SPEED, zoom
from breakplay.report.words import known_speed

_ROOM = (640, 640)

# In hundredths of a second, the unit of a GIF.
_SHORTEST = 2  # Browsers stretch a shorter frame to a tenth of a second.
_LONGEST = 60_000
_LAST = 100


def write_gif(recording: Recording, path: Path, steps_per_second: float | None) -> None:
    """Write a looping GIF that rests on its last frame, in real time if the step rate is known.

    Raises `BreakplayError` if the recording has no frames or the file cannot be written.
    """
    from PIL import Image

    if not recording.frames:
        reason = recording.render_problem or "the game does not render."
        raise BreakplayError(f"There are no pictures for {path}: {reason}")
    timed = _timed(recording.frames, known_speed(steps_per_second) or DEFAULT_SPEED)
    width, height = Image.open(io.BytesIO(timed[0][0])).size
    fit = min(_ROOM[0] / width, _ROOM[1] / height)
    scale = zoom((width, height), _ROOM) if fit >= 1 else fit
    size = (max(1, round(width * scale)), max(1, round(height * scale)))
    resample = Image.Resampling.NEAREST if fit >= 1 else Image.Resampling.LANCZOS
    images = (Image.open(io.BytesIO(png)).convert("RGB").resize(size, resample) for png, _ in timed)
    gif = io.BytesIO()
    durations = [hundredths * 10 for _, hundredths in timed]
    next(images).save(
        gif,
        "GIF",
        save_all=True,
        append_images=images,
        duration=durations,
        loop=0,
        comment=GIF_COMMENT,
    )
    write_output(path, gif.getvalue())


def _timed(frames: list[tuple[int, bytes]], speed: float) -> list[tuple[bytes, int]]:
    """(PNG, hundredths) pairs. Start times are rounded, not lengths, so that time cannot drift."""
    *earlier, last = [(round(step * 100 / speed), png) for step, png in frames]
    kept: list[tuple[int, bytes]] = []
    for start, png in earlier:
        if not kept or min(start - kept[-1][0], last[0] - start) >= _SHORTEST:
            kept.append((start, png))
    timed = [
        (png, min(max(end - start, _SHORTEST), _LONGEST))
        for (start, png), (end, _) in pairwise([*kept, last])
    ]
    return [*timed, (last[1], _LAST)]
